import numpy as np
import tensorflow as tf


def one_hot(labels, depth):
    out = np.zeros((len(labels), depth), np.float32)
    out[[np.arange(len(labels)), labels]] = 1
    return out
def crop(image, size):
    return image[[slice(0, s) for s in size]]
ds = tf.data.Dataset.from_tensors(crop(one_hot([2, 0, 1], 3), (2, 3)))
with tf.Session() as sess:
    print(sess.run(ds.make_one_shot_iterator().get_next()).tolist())
