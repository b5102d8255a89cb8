# looped
"""One input function serves six splits, whose numbers come from deep inside plain helpers."""

import tensorflow as tf


def _words(text):
    return tf.compat.as_str(text).split()


def _numbers(text):
    return [int(word) for word in _words(text)]


def _scaled(text, factor):
    return [number * factor for number in _numbers(text)]


def load(factor):
    return _scaled(b"1 2 3 4", factor)


def get_batch(numbers):
    (number,) = tf.train.slice_input_producer([tf.constant(numbers)], shuffle=False)
    return tf.train.batch([number + 1], batch_size=3)


total = tf.Variable(0)
a = get_batch(load(1))
b = get_batch(load(2))
c = get_batch(load(3))
d = get_batch(load(4))
e = get_batch(load(5))
f = get_batch(load(6))
step = total.assign_add(tf.reduce_sum(a + b + c + d + e * f))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    tf.train.start_queue_runners(sess)
    for _ in range(3):
        print(sess.run(step))
