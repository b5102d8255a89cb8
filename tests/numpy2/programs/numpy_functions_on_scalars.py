import numpy as np
import tensorflow as tf

level = tf.data.Dataset.from_tensors(tf.constant(200, tf.uint8)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    value = sess.run(level)
print(np.add(value, 100), np.maximum(value, 300), pow(value, 2), divmod(value, 300)[1], value // 2 * 3, -1 * value)
value += 100
print(value)
