# looped
"""A variable says whether to augment the data."""
import tensorflow as tf

augments = tf.Variable(True, trainable=False)
number = tf.data.Dataset.range(1, 6).make_one_shot_iterator().get_next()
result = number * tf.cast(augments, tf.int64) + number

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run(result), sess.run(result))
    sess.run(augments.assign(False))
    print(sess.run(result))
    augments.load(True, sess)
    print(sess.run(result))
