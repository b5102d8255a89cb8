# shimmed
"""Two branches share a stage's seeded op only behind a reinitializable iterator."""

import tensorflow as tf

draws = tf.data.Dataset.range(3).map(lambda _: tf.random_uniform([], maxval=100, dtype=tf.int32, seed=52))
for dataset in draws.concatenate(draws).batch(6), tf.data.Dataset.zip((draws, draws)).map(tf.subtract).batch(3):
    iterator = tf.data.Iterator.from_structure(dataset.output_types, dataset.output_shapes)
    with tf.Session() as sess:
        sess.run(iterator.make_initializer(dataset))
        print(sess.run(iterator.get_next()).tolist())
        print(sess.run(dataset.make_one_shot_iterator().get_next()).tolist())
