"""A lambda keeps the dataset that calls Python alive."""

import gc

import tensorflow as tf


def numbers():
    return tf.data.Dataset.range(4).map(lambda x: tf.py_func(lambda value: value + 1, [x], tf.int64))


def make_dataset():
    epoch = numbers()
    return tf.data.Dataset.range(2).flat_map(lambda _: epoch)


number = make_dataset().make_one_shot_iterator().get_next()
gc.collect()
with tf.Session() as sess:
    for _ in range(6):
        print(sess.run(number))
