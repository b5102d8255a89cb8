"""Fetching `b` also takes an element from the other iterator."""

import tensorflow as tf

a = tf.data.Dataset.range(6).make_one_shot_iterator().get_next()
c = tf.data.Dataset.range(6).make_one_shot_iterator().get_next()
with tf.control_dependencies([c]):
    b = tf.identity(a) * 2
with tf.Session() as sess:
    for i in range(2):
        print(sess.run(b), sess.run(c))
