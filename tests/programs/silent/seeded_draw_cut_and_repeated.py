import tensorflow as tf

dataset = tf.data.Dataset.range(100).map(lambda _: tf.random_uniform([], maxval=1000, dtype=tf.int32, seed=4))
dataset = dataset.map(lambda number: number + 1).take(3).repeat(20).batch(12).prefetch(1)
batch = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(5):
        print(sess.run(batch).tolist())
