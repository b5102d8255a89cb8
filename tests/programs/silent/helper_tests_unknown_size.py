"""The batch size was unknown when the helper built its ops."""

import tensorflow as tf


def scale(t):
    n = t.get_shape().as_list()[0]
    if n is None:
        return t
    return t * n


x = tf.data.Dataset.range(5).batch(2).make_one_shot_iterator().get_next()
y = scale(x)
with tf.Session() as sess:
    print(sess.run(y).tolist())
