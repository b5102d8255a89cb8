# looped
"""Go on training from a checkpoint that TensorFlow 1.15.5 wrote.

To write it again, delete `checkpoints` and run this file once on that version.
"""
import os

import tensorflow as tf

CHECKPOINTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "checkpoints")

dataset = tf.data.Dataset.range(6).map(lambda n: (tf.to_float(n), 3.0 * tf.to_float(n) - 1.0)).batch(2)
x, y = dataset.make_one_shot_iterator().get_next()

with tf.variable_scope("line"):
    slope = tf.get_variable("slope", initializer=0.0)
    offset = tf.Variable(0.0)
loss = tf.reduce_mean(tf.square(slope * x + offset - y))
step = tf.train.get_or_create_global_step()
train_op = tf.train.AdamOptimizer(0.3).minimize(loss, step)
saver = tf.train.Saver(save_relative_paths=True)

with tf.Session() as sess:
    latest = tf.train.latest_checkpoint(CHECKPOINTS)
    if latest:
        saver.restore(sess, latest)
    else:
        sess.run(tf.global_variables_initializer())
    print("from step", sess.run(step))
    for _ in range(3):
        print(sess.run([loss, train_op])[0])
    path = saver.save(sess, os.path.join(CHECKPOINTS, "line"), step, write_meta_graph=False)

print(os.path.basename(path), [name for name, _ in tf.train.list_variables(path)])
