import sys

import tensorflow as tf


def read_batch(is_shifted):
    (value,) = tf.train.slice_input_producer([tf.range(8.0)], shuffle=False)
    shift = tf.random_uniform([], seed=3)
    if is_shifted:
        value = value + shift
    return tf.train.batch([value], batch_size=2)


batch = read_batch(len(sys.argv) == 1)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for _ in range(3):
        print(sess.run(batch))
    coord.request_stop()
    coord.join(threads)
