# shimmed
"""A stage's function reads the dataset that calls Python through a lambda."""

import gc

import tensorflow as tf


def numbers():
    return tf.data.Dataset.range(4).map(lambda x: tf.py_func(lambda value: value + 1, [x], tf.int64))


def make_dataset():
    dataset = numbers()
    current = lambda: dataset

    def one_epoch(epoch):
        return current()

    dataset = tf.data.Dataset.range(2).flat_map(one_epoch)
    return dataset


number = make_dataset().make_one_shot_iterator().get_next()
gc.collect()
with tf.Session() as sess:
    for _ in range(6):
        print(sess.run(number))
