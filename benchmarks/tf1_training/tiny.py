"""A linear model of four weights, where the cost of a step is all overhead."""

import numpy as np
import tensorflow as tf
from stopwatch import count

BATCH = 8

rng = np.random.RandomState(0)
rows = rng.rand(4096, 4).astype(np.float32), rng.rand(4096).astype(np.float32)
dataset = tf.data.Dataset.from_tensor_slices(rows).batch(BATCH).cache().repeat()
x, y = dataset.make_one_shot_iterator().get_next()

w = tf.get_variable("w", [4], initializer=tf.zeros_initializer())
loss = tf.reduce_mean((tf.tensordot(x, w, 1) - y) ** 2)
train_op = tf.train.AdamOptimizer(0.01).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    while True:
        _, loss_value = sess.run([train_op, loss])
        count(BATCH)
