# looped
"""The graph's seed and the producer's together fix the order."""
import numpy as np
import tensorflow as tf

tf.set_random_seed(62)
(row,) = tf.train.slice_input_producer([np.arange(8, dtype=np.float32)], num_epochs=1, seed=21)
rows = tf.train.batch([row], batch_size=2)
weight = tf.Variable(0.5)
train_op = tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_sum(weight * rows))

with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    tf.train.start_queue_runners(sess)
    for _ in range(4):
        print(sess.run([train_op, rows])[1].tolist())
