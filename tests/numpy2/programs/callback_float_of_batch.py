import numpy as np
import tensorflow as tf


def weight(batch):
    return np.float32(float(batch) + 1)
ds = tf.data.Dataset.range(2).batch(1).map(lambda b: tf.py_func(weight, [b], tf.float32))
item = ds.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item), sess.run(item))
