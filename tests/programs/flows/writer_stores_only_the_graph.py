import numpy as np
import tensorflow as tf

rows = np.arange(6.0).reshape(3, 2)
rows_in = tf.placeholder(rows.dtype, rows.shape)
iterator = tf.data.Dataset.from_tensor_slices(rows_in).make_initializable_iterator()
row = iterator.get_next()

with tf.Session() as sess:
    writer = tf.summary.FileWriter('board', sess.graph)
    sess.run(iterator.initializer, {rows_in: rows})
    for _ in range(3):
        print(sess.run(row).tolist())
    writer.close()
