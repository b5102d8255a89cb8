# shimmed
import tensorflow as tf


def describe(row):
    return -1 if row.shape.as_list()[0] is None else row.shape.as_list()[0]


rows = tf.placeholder(tf.int32, [None, None])
iterator = tf.data.Dataset.from_tensor_slices(rows).map(describe).make_initializable_iterator()
size = iterator.get_next()
with tf.Session() as sess:
    sess.run(iterator.initializer, {rows: [[1, 2, 3]]})
    print(int(sess.run(size)))
