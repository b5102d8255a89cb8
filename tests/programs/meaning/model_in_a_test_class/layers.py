import tensorflow as tf


def double(inputs):
    return inputs * tf.get_variable("weight", initializer=2.0)


def initializer():
    return tf.global_variables_initializer()
