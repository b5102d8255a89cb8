# looped
"""The graph took a copy of the array."""

import numpy as np
import tensorflow as tf

a = np.arange(4.0)
p = tf.placeholder(tf.int64, [])
ds = tf.data.Dataset.from_tensor_slices(a).batch(p)
it = ds.make_initializable_iterator()
w = tf.Variable(1.0, dtype=tf.float64)
y = it.get_next() * w
a *= 10
with tf.Session() as sess:
    sess.run(w.initializer)
    sess.run(it.initializer, {p: 2})
    print(sess.run(y).tolist())
