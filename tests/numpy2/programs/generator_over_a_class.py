import numpy as np
import tensorflow as tf


class Corpus:
    def __init__(self, path):
        with open(path, 'rb') as file:
            self.table = np.frombuffer(file.read(), dtype='uint8').reshape(-1, 17)

    def __call__(self):
        for index, record in enumerate(self.table[:3]):
            high, low = record[1:3]
            yield index, high * 256 + low, record[3] * 2


data = tf.data.Dataset.from_generator(Corpus('data/glyphs.bin'), (tf.int32, tf.int64, tf.int64))
item = data.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(3):
        print(*sess.run(item))
