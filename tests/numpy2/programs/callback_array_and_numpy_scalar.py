import numpy as np
import tensorflow as tf


def scale(row):
    return row / np.sqrt(row.size)

rows = tf.data.Dataset.from_tensor_slices(np.arange(8, dtype=np.float32).reshape(2, 4))
row = rows.map(lambda r: tf.py_func(scale, [r], tf.float32)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(row).tolist())
