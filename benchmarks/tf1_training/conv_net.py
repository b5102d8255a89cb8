"""A classifier of small pictures, with two convolutions."""

import numpy as np
import tensorflow as tf
from stopwatch import count

BATCH = 32

rng = np.random.RandomState(0)
rows = rng.rand(1024, 28, 28, 3).astype(np.float32), rng.randint(0, 10, 1024)
dataset = tf.data.Dataset.from_tensor_slices(rows).batch(BATCH).cache().repeat()
x, y = dataset.make_one_shot_iterator().get_next()

net = tf.layers.max_pooling2d(tf.layers.conv2d(x, 16, 3, activation=tf.nn.relu), 2, 2)
net = tf.layers.max_pooling2d(tf.layers.conv2d(net, 32, 3, activation=tf.nn.relu), 2, 2)
logits = tf.layers.dense(tf.layers.flatten(net), 10)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
train_op = tf.train.AdamOptimizer().minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    while True:
        _, loss_value = sess.run([train_op, loss])
        count(BATCH)
