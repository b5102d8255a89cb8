# shimmed
"""Datasets that call Python are the elements of another one."""

import gc

import tensorflow as tf


def numbers():
    return tf.data.Dataset.range(4).map(lambda x: tf.py_func(lambda value: value + 1, [x], tf.int64))


def make_dataset():
    return tf.data.Dataset.from_tensor_slices([numbers(), numbers()]).flat_map(lambda one: one)


number = make_dataset().make_one_shot_iterator().get_next()
gc.collect()
with tf.Session() as sess:
    for _ in range(6):
        print(sess.run(number))
