"""Importing this does the work that TensorFlow 1.15.5 leaves for a process's first graph.

That work costs several times as much as a generated program, so the fork server does it once. No op is run,
since the threads of a session would not survive a fork.
"""

import gc

import tensorflow as tf
import tensorflow.contrib

tf.get_logger().setLevel("ERROR")
with tf.Graph().as_default():
    rows = tf.data.Dataset.range(3).map(lambda n: [[tf.to_float(n)]]).make_one_shot_iterator().get_next()
    tf.train.AdamOptimizer().minimize(tf.layers.dense(tf.reshape(rows, [1, 1]), 1))

# A collection in a child would otherwise copy every page that holds an object.
gc.freeze()
