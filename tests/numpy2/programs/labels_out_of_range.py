import numpy as np
import tensorflow as tf

IGNORED = -1
labels = np.full(4, IGNORED, dtype=np.uint8)
labels[1] = 300
padded = np.array([1, -1], dtype=np.uint8)
data = tf.data.Dataset.from_tensors((labels, padded, np.int8(200)))
with tf.Session() as sess:
    print(*[part.tolist() for part in sess.run(data.make_one_shot_iterator().get_next())])
