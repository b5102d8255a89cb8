import tensorflow as tf


def scaled(level, count):
    for i in range(count):
        yield level * (i + 2)
ds = tf.data.Dataset.from_generator(scaled, tf.int64, args=(tf.constant(200, tf.uint8), 2))
item = ds.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item), sess.run(item))
