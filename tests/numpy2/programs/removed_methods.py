import numpy as np
import tensorflow as tf

batch = tf.data.Dataset.range(4).batch(4).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    values = sess.run(batch)
values.itemset(0, 9)
print(values.ptp(), values.reshape(2, 2).ptp(axis=1).tolist(), values.byteswap().newbyteorder().tolist())
print(len(values.tostring(order='C')), np.dtype(np.uint32).newbyteorder('>'))
