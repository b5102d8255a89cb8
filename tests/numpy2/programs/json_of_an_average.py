import json

import numpy as np
import tensorflow as tf

x = tf.data.Dataset.range(6).batch(2).make_one_shot_iterator().get_next()
mean = tf.reduce_mean(tf.cast(x, tf.float32))
with tf.Session() as sess:
    means = [sess.run(mean) for _ in range(3)]
print(json.dumps([sum(means) / len(means), np.mean(means) * 2, max(means) + 1]))
