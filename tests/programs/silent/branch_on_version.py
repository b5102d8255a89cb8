# native beside a graph
"""TF2 would take the other branch."""

import tensorflow as tf

if tf.__version__.startswith("1."):
    ds = tf.data.Dataset.range(3)
else:
    ds = tf.data.Dataset.range(5, 9)
x = ds.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(x))
