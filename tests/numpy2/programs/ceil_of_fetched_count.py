import math

import numpy as np
import tensorflow as tf

n = tf.size(tf.data.Dataset.range(7).batch(7).make_one_shot_iterator().get_next())
with tf.Session() as sess:
    count = sess.run(n)
print(np.ceil(count / 2), np.floor(count), math.ceil(count / 2), round(count / 2), np.linspace(0, 1, count).size)
