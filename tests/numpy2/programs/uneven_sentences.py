import numpy as np
import tensorflow as tf


def encode(line, vocabulary):
    return [vocabulary.setdefault(word, len(vocabulary)) for word in line.split()]

vocabulary = {}
sentences = np.array([encode(line, vocabulary) for line in ['a b c', 'b', 'c a']])
sentences = sentences[np.array([2, 0, 1])]
data = tf.data.Dataset.from_generator(lambda: iter(sentences), tf.int32, [None]).padded_batch(3, [None])
with tf.Session() as sess:
    print(sess.run(data.make_one_shot_iterator().get_next()).tolist())
