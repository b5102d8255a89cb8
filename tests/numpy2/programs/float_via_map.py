import numpy as np
import tensorflow as tf

ds = tf.data.Dataset.from_tensor_slices(np.arange(3.0).reshape(-1, 1)).batch(3)
item = ds.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    column = sess.run(item)
print(list(map(float, column)), [int(r) for r in column], '%(a).1f' % {'a': column[1]}, np.float(column[2]))
