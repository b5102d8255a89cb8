"""A run is fed a computed value for a placeholder that its fetches do not need."""

import numpy as np
import tensorflow as tf


def preprocess(x, y):
    result = tf.to_float(x) - 0.5
    return (result, y)


class Trainer(object):
    def __init__(self):
        self._build_arrays()
        self._build_pipeline()
        self._build_ops()

    def _build_arrays(self):
        self.inputs = (np.arange(39).reshape(13, 3) * 37 % 256).astype(np.uint8)
        self.targets = np.arange(13)

    def _build_pipeline(self):
        dataset = tf.data.Dataset.from_tensor_slices((self.inputs, self.targets)).map(preprocess).batch(3)
        iterator = dataset.make_one_shot_iterator()
        self.x, self.labels = iterator.get_next()

    def _build_ops(self):
        self.gain = tf.placeholder(tf.float32, shape=[])
        self.result = tf.cast(self.x, tf.float32) * self.gain

    def run(self):
        with tf.Session() as sess:
            count = 0
            while True:
                try:
                    value = sess.run(self.result, feed_dict={self.gain: count + 1})
                    if count % 2 == 1:
                        print("peek", sess.run(self.labels, feed_dict={self.gain: count + 1}).tolist())
                    print(value.tolist())
                    count += 1
                except Exception:
                    break
            print("count", count)
            print("last", value.tolist())


Trainer().run()
