import numpy as np
import tensorflow as tf

rows = np.vstack(np.arange(2) + i for i in range(3))
rows = np.array(rows.tolist(), dtype='Float32', copy=False)
columns = np.hstack(map(np.atleast_2d, rows))
flat = np.reshape(rows, newshape=(-1,))
data = tf.data.Dataset.from_tensors((columns, flat.astype(np.integer)))
with tf.Session() as sess:
    first, second = sess.run(data.make_one_shot_iterator().get_next())
print(first.dtype, first.tolist(), second.tolist(), np.issubdtype(first.dtype, float))
print(np.percentile(second, 50, interpolation='lower'), np.histogram(second, 2, normed=True)[0].tolist())
print(np.sum(x * x for x in second))
