# looped
"""An error in starting a pass keeps its class."""

import tensorflow as tf

size = tf.placeholder(tf.int64, [])
iterator = tf.data.Dataset.range(6).batch(size).make_initializable_iterator()
total = tf.Variable(0, dtype=tf.int64)
step = tf.assign_add(total, tf.reduce_sum(iterator.get_next()))

with tf.Session() as sess:
    sess.run(total.initializer)
    for batch_size in (0, 3):
        try:
            sess.run(iterator.initializer, {size: batch_size})
            print(sess.run(step))
        except tf.errors.InvalidArgumentError:
            print("no batches of", batch_size)
