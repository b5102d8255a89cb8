import tensorflow as tf


class Network:
    def __init__(self):
        self.weight = tf.get_variable("weight", initializer=3.0)
        self.saver = tf.train.Saver()
        self.sess = tf.Session()
        self.sess.run(tf.global_variables_initializer())

    def save(self):
        return self.saver.save(self.sess, "checkpoint/again")
