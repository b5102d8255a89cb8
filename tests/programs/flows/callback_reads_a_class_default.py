import numpy as np
import tensorflow as tf


class Augmenter:
    strength = 0

    def apply(self, value):
        return np.int64(value + self.strength)


augmenter = Augmenter()
dataset = tf.data.Dataset.range(20).map(lambda value: tf.py_func(augmenter.apply, [value], tf.int64))
value = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for step in range(4):
        print(sess.run(value))
        augmenter.strength = 100 * (step + 1)
