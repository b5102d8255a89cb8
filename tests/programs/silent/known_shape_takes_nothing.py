# shimmed
"""TF1 made constants of what it knew of a shape, so running those took no element."""
import tensorflow as tf

ds = tf.data.Dataset.range(40).batch(4, drop_remainder=True)
batch = ds.make_one_shot_iterator().get_next()
batch_size = tf.shape(batch)[0]
ones = tf.ones_like(batch)
with tf.Session() as sess:
    print('batch size', sess.run(batch_size))
    print(sess.run(batch))
    print('weights', sess.run(ones))
    print(sess.run(batch))
    print('rank', sess.run(tf.rank(batch)), 'size', sess.run(tf.size(batch)))
    print(sess.run(batch))
