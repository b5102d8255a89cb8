import tensorflow as tf

ds = tf.data.Dataset.range(3).map(lambda i: tf.cast(i, tf.int32))
ds = ds.map(lambda i: tuple(tf.py_func(lambda n: (n + 1, n / 2), [i], [tf.int64, tf.float64])))
item = ds.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(*sess.run(item))
