"""An argument in front of a run is read before the generator changes it."""
import tensorflow as tf


class Corpus:
    served = 0

    def rows(self):
        for number in range(3):
            self.served += 1
            yield number


corpus = Corpus()
corpus.served = 0
row = tf.data.Dataset.from_generator(corpus.rows, tf.int32).make_one_shot_iterator().get_next()
doubled = row * 2
with tf.Session() as sess:
    for _ in range(3):
        print(corpus.served, sess.run(doubled), corpus.served)
