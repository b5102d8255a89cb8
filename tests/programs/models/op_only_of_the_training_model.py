# looped
import numpy as np
import tensorflow as tf


class Net:
    def __init__(self, is_training):
        values = np.arange(8, dtype=np.float32)
        batch = tf.data.Dataset.from_tensor_slices(values).repeat().batch(2).make_one_shot_iterator().get_next()
        weight = tf.get_variable("weight", initializer=1.0)
        self.loss = tf.reduce_mean(tf.square(batch * weight - 3.0))
        if not is_training:
            return
        self.train_op = tf.train.GradientDescentOptimizer(0.01).minimize(self.loss)


def run_epoch(sess, net, is_training):
    total = 0.0
    for _ in range(4):
        if is_training:
            total += sess.run([net.loss, net.train_op])[0]
        else:
            total += sess.run(net.loss)
    return round(float(total), 3)


with tf.variable_scope("net"):
    trained = Net(True)
with tf.variable_scope("net", reuse=True):
    tested = Net(False)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(2):
        print(run_epoch(sess, trained, True), run_epoch(sess, tested, False))
