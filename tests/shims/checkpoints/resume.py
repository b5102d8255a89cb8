"""Go on from the checkpoint `argv[1]`, if there is one, and write the next one to `argv[2]`.

TensorFlow 1.15.5 wrote `first` from nothing, and `second` from that.
"""

import sys

import numpy as np
import tensorflow as tf


def rows():
    x = np.arange(12, dtype=np.float32).reshape(6, 2) / 10
    return tf.data.Dataset.from_tensor_slices((x, x.sum(1, keepdims=True))).batch(2)


x, y = rows().make_one_shot_iterator().get_next()
hidden = tf.layers.dense(x, 2, use_bias=False, kernel_initializer=tf.constant_initializer([1, 2, -1, 3]))
loss = tf.reduce_mean((tf.layers.batch_normalization(hidden, training=True) - y) ** 2)
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train_op = tf.train.AdamOptimizer(0.1).minimize(loss, tf.train.get_or_create_global_step())
saver = tf.train.Saver()

with tf.Session() as sess:
    if tf.train.checkpoint_exists(sys.argv[1]):
        saver.restore(sess, sys.argv[1])
    else:
        sess.run(tf.global_variables_initializer())
    for _ in range(3):
        print("%.4f" % sess.run([loss, train_op])[0])
    saver.save(sess, sys.argv[2], write_meta_graph=False, write_state=False)
