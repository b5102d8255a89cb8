"""Op seeds count the ops built so far, also after each kind of iterator and inside a map."""

import tensorflow as tf

tf.set_random_seed(11)
Dataset = tf.data.Dataset
draws = [tf.random_uniform([3], maxval=100, dtype=tf.int32)]
draws.append(Dataset.range(9).shuffle(9).repeat(2).batch(18).make_one_shot_iterator().get_next())
initializable = Dataset.range(9).shuffle(4).batch(9).make_initializable_iterator()
draws.append(initializable.get_next())
noisy = Dataset.range(4).map(lambda n: tf.random_uniform([], maxval=100, dtype=tf.int64)).batch(4)
shared = tf.data.Iterator.from_structure(noisy.output_types, noisy.output_shapes)
start = shared.make_initializer(noisy)
draws.append(shared.get_next())
draws.append(tf.random_shuffle(tf.range(6)))

with tf.Session() as sess:
    sess.run([initializable.initializer, start])
    for draw in draws:
        print(sess.run(draw).tolist())

with tf.Graph().as_default(), tf.Session() as sess:
    tf.set_random_seed(5)
    doubled = tf.data.Dataset.range(3).map(lambda n: 2 * n, num_parallel_calls=tf.constant(2))
    print(sess.run(doubled.batch(3).make_one_shot_iterator().get_next()), tf.get_seed(None))
