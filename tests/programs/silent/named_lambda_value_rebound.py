"""The lambda was traced before `k` changed."""

import tensorflow as tf

k = 1
f = lambda x: x + k
p = tf.placeholder(tf.int64, [])
ds = tf.data.Dataset.range(p).map(f)
it = ds.make_initializable_iterator()
y = it.get_next()
k = 5
with tf.Session() as sess:
    sess.run(it.initializer, {p: 2})
    print(sess.run(y))
