import tensorflow as tf


class Base:
    def __init__(self):
        self.x = tf.constant(2)
        self.w = tf.Variable(5)

    def run(self):
        with tf.Session() as s:
            s.run(tf.global_variables_initializer())
            return int(s.run(self.out))
