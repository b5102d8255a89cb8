"""A classifier of two dense layers."""

import numpy as np
import tensorflow as tf
from stopwatch import count

BATCH = 64

rng = np.random.RandomState(0)
rows = rng.rand(4096, 256).astype(np.float32), rng.randint(0, 10, 4096)
dataset = tf.data.Dataset.from_tensor_slices(rows).batch(BATCH).cache().repeat()
x, y = dataset.make_one_shot_iterator().get_next()

logits = tf.layers.dense(tf.layers.dense(x, 256, tf.nn.relu), 10)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
train_op = tf.train.AdamOptimizer().minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    while True:
        _, loss_value = sess.run([train_op, loss])
        count(BATCH)
