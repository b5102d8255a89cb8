# looped
import numpy as np
import tensorflow as tf


class Net:
    def __init__(self, batch):
        self.weight = tf.Variable(1.0)
        self.loss = tf.reduce_mean(tf.square(batch * self.weight - 3.0))
        self.slow = tf.train.GradientDescentOptimizer(0.001).minimize(self.loss)
        self.fast = tf.train.GradientDescentOptimizer(0.01).minimize(self.loss)
        self.steps = 0

    def advance(self):
        self.steps += 1

    @property
    def train_op(self):
        return self.slow if self.steps < 3 else self.fast


dataset = tf.data.Dataset.from_tensor_slices(np.arange(8, dtype=np.float32)).repeat().batch(2)
net = Net(dataset.make_one_shot_iterator().get_next())
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(6):
        _, loss = sess.run([net.train_op, net.loss])
        net.advance()
    print(round(float(sess.run(net.weight)), 4))
