import tensorflow as tf


def build(inputs):
    return inputs * tf.get_variable("weight", initializer=2.0)


def compute(tensor):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(tensor)
