# shimmed

import functools

import tensorflow as tf


@functools.lru_cache(None)
def square(tensor):
    return tensor * tensor


dataset = tf.data.Dataset.range(3).map(lambda number: square(number) + square(number))
element = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print([int(sess.run(element)) for _ in range(3)])
