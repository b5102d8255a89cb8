import numpy as np
import tensorflow as tf

scale = 1


def scaled(value):
    return np.int64(value * scale + turn)


def make_value():
    dataset = tf.data.Dataset.range(20).map(lambda value: tf.py_func(scaled, [value], tf.int64))
    return dataset.make_one_shot_iterator().get_next()


first, second = make_value(), make_value()
turn = 0
with tf.Session() as sess:
    for step in range(3):
        scale = 10**step
        print(sess.run(first))
    for turn in range(3):
        print(sess.run(second))
