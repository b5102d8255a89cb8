import numpy as np
import tensorflow as tf

item = tf.data.Dataset.range(5).batch(2).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    rows = np.array([sess.run(item).tolist() for _ in range(3)])
print(rows.tolist())
