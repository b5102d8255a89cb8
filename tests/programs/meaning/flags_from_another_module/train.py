import tensorflow as tf


def go(n):
    x = tf.data.Dataset.range(n).make_one_shot_iterator().get_next()
    v = tf.Variable(0, dtype=tf.int64)
    op = v.assign_add(x)
    with tf.Session() as s:
        s.run(v.initializer)
        print([int(s.run(op)) for _ in range(n)])
