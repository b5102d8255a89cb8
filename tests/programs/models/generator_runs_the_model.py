# looped
"""The pipeline reads a variable through the session."""

import tensorflow as tf

w = tf.Variable(1.0)
sess = tf.Session()


def gen():
    for _ in range(3):
        yield sess.run(w)


x = tf.data.Dataset.from_generator(gen, tf.float32).make_one_shot_iterator().get_next()
step = w.assign_add(x)
sess.run(w.initializer)
for _ in range(3):
    print(sess.run(step))
