import tensorflow as tf


class Model:
    def __init__(self):
        self.x = tf.placeholder(tf.float32, [None, 2])
        self.output = tf.matmul(self.x, tf.Variable(tf.ones([2, 1])))
        self.loss = tf.nn.l2_loss(self.output)

    def step(self, session, rows):
        return session.run([self.loss, self.output], {self.x: rows})
