import numpy as np
import tensorflow as tf


def windows(path):
    data = np.fromfile(path, np.uint8)
    for start in range(0, 6, 2):
        a = data[start]
        b = data[start + 1]
        yield {'sum': a + 250 + b, 'neg': 0 - a}
ds = tf.data.Dataset.from_generator(windows, {'sum': tf.int32, 'neg': tf.int32}, args=['data/glyphs.bin'])
item = ds.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(3):
        print(sorted(sess.run(item).items()))
