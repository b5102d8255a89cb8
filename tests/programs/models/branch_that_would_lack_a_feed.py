# looped
import os

import numpy as np
import tensorflow as tf

dataset = tf.data.Dataset.from_tensor_slices(np.arange(8, dtype=np.float32)).repeat().batch(2)
batch = dataset.make_one_shot_iterator().get_next()
rate = tf.placeholder(tf.float32, [])
weight = tf.Variable(1.0)
loss = tf.reduce_mean(tf.square(batch * weight - 3.0))
train_op = tf.train.GradientDescentOptimizer(rate).minimize(loss)
tf.summary.scalar("loss", loss)
tf.summary.scalar("rate", rate)
merged = tf.summary.merge_all()

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(4):
        sess.run(train_op, {rate: 0.01})
        if "PRINT_SUMMARIES" in os.environ:
            print(len(sess.run(merged)))
    print(round(float(sess.run(weight)), 4))
