# looped
"""One function reads TF1 dimensions for both the pipeline and the model."""

import tensorflow as tf


def flat(t):
    return tf.reshape(t, [t.shape[0].value * t.get_shape()[1].value])


x = tf.data.Dataset.from_tensors([[1.0, 2.0], [3.0, 4.0]]).map(flat).make_one_shot_iterator().get_next()
w = tf.Variable([[1.0, 1.0], [2.0, 2.0]])
y = x * flat(w)
with tf.Session() as sess:
    sess.run(w.initializer)
    print(sess.run(y).tolist())
