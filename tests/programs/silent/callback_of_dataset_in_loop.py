# shimmed
"""Each turn of the loop replaces the dataset that an earlier lambda has read."""

import gc

import tensorflow as tf


def numbers():
    return tf.data.Dataset.range(4).map(lambda x: tf.py_func(lambda value: value + 1, [x], tf.int64))


def make_dataset():
    parts = []
    for size in (2, 4):
        part = numbers().take(size)
        parts.append(tf.data.Dataset.range(1).flat_map(lambda _: part))
    return parts[0].concatenate(parts[1])


number = make_dataset().make_one_shot_iterator().get_next()
gc.collect()
with tf.Session() as sess:
    for _ in range(6):
        print(sess.run(number))
