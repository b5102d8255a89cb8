import stopwatch
import tensorflow as tf


def sentences():
    with open("reviews.txt") as file:
        for line in file:
            words = line.split()
            yield [len(word) for word in words], len(words)


dataset = tf.data.Dataset.from_generator(sentences, (tf.int32, tf.int32), ([None], []))
dataset = dataset.shuffle(500).repeat().padded_batch(32, ([None], [])).prefetch(1)
ids, lengths = dataset.make_one_shot_iterator().get_next()

with tf.Session() as sess:
    while True:
        x, length = sess.run([ids, lengths])
        stopwatch.count(len(length))
