import numpy as np
import tensorflow as tf

matrix = tf.data.Dataset.range(9).batch(3).batch(3).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    values = sess.run(matrix)
columns = [2, 0, 1]
print(values[[np.arange(3), columns]].tolist(), values[[[0, 1], [1, 2]]].tolist(), values[columns].tolist())
window = [slice(None)] * values.ndim
window[1] = slice(0, 2)
print(values[window].tolist())
values[[range(2), columns[:2]]] = -1
print(values.tolist())
