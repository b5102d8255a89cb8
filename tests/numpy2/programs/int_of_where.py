import numpy as np
import tensorflow as tf

batch = tf.data.Dataset.range(5).batch(5).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    v = sess.run(batch)
print(int(np.where(v == 3)[0]), int(v[v > 3]), int(np.argwhere(v == 2)), int(v[-1:]), int(np.flatnonzero(v == 1)))
