import collections

import numpy as np
import tensorflow as tf

level = tf.data.Dataset.from_tensor_slices(np.uint8([250, 3, 250])).make_one_shot_iterator().get_next()
counts = collections.Counter()
with tf.Session() as sess:
    for _ in range(3):
        v = sess.run(level)
        counts[v // 100] += v
        for i in range(v, v + 10, 9):
            print(i)
print(sorted(counts.items()))
