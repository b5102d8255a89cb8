"""A library may read a function's variables, so one that the code never reads must stay."""
import tensorflow as tf


def settings():
    size = 3
    return sorted(locals())


size = 2
number = tf.data.Dataset.range(4).batch(size).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(number).tolist(), settings())
