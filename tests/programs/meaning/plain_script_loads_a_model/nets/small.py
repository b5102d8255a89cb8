import tensorflow as tf


class Net:
    def __init__(self):
        self.v = tf.Variable(2)
        self.sess = tf.Session()
        self.sess.run(self.v.initializer)
