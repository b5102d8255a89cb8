# looped
"""The Python number was drawn once, and not for each pass."""

import tensorflow as tf
import random

random.seed(3)
p = tf.placeholder(tf.int64, [])
it = tf.data.Dataset.range(p).map(lambda x: x + random.randint(0, 100)).make_initializable_iterator()
x = it.get_next()
w = tf.Variable(1, dtype=tf.int64)
y = x * w
with tf.Session() as sess:
    sess.run(w.initializer)
    for _ in range(2):
        sess.run(it.initializer, {p: 2})
        print(sess.run(y))
