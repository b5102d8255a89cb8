import tensorflow as tf


def a():
    return tf.get_variable("v", initializer=[4, 5]) + 1


MODELS = {"a": a}


def go(t):
    with tf.Session() as s:
        s.run(tf.global_variables_initializer())
        return s.run(t).tolist()
