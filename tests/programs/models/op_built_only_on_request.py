# looped
import os

import numpy as np
import tensorflow as tf

VALIDATE = "VALIDATE_EVERY_STEP" in os.environ


class Net:
    def __init__(self, batch):
        self.weight = tf.Variable(1.0)
        self.loss = tf.reduce_mean(tf.square(batch * self.weight - 3.0))
        self.train_op = tf.train.GradientDescentOptimizer(0.01).minimize(self.loss)
        if VALIDATE:
            self.add_validation()

    def add_validation(self):
        self.sample = tf.placeholder(tf.float32, [None])
        self.error = tf.reduce_sum(self.sample * self.weight)


dataset = tf.data.Dataset.from_tensor_slices(np.arange(8, dtype=np.float32)).repeat().batch(2)
net = Net(dataset.make_one_shot_iterator().get_next())
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(4):
        sess.run(net.train_op)
        if VALIDATE:
            print(sess.run(net.error, {net.sample: [1.0, 2.0]}))
    print(round(float(sess.run(net.weight)), 4))
