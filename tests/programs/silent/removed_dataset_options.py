"""TF2 has moved some of these options, and has dropped the others."""

import tensorflow as tf

o = tf.data.Options()
o.experimental_optimization.autotune = False
o.experimental_optimization.hoist_random_uniform = False
o.experimental_optimization.map_vectorization.enabled = True
o.experimental_distribute.auto_shard = False
x = tf.data.Dataset.range(3).with_options(o).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(x))
