import numpy as np
import tensorflow as tf


def double(x):
    return x * 2.0

def shift(level):
    return level + 200

numbers = tf.data.Dataset.from_tensor_slices([1.5, 2.5]).map(lambda x: tf.py_func(double, [x], tf.float64))
levels = tf.data.Dataset.from_tensor_slices(np.array([100, 7], np.uint8))
levels = levels.map(lambda x: tf.py_func(shift, [x], tf.int64))
pair = tf.data.Dataset.zip((numbers, levels)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(2):
        print(*sess.run(pair))
