"""An op is built in some turns only, beside a tensor that was built before the loop."""
import numpy as np
import tensorflow as tf

dumped = []

def dump(ids):
    dumped.append(ids.tolist())
    return np.int64(len(ids))

ids = tf.data.Dataset.range(12).batch(2).make_one_shot_iterator().get_next()
total = tf.reduce_sum(ids)
with tf.Session() as sess:
    for step in range(6):
        fetches = {'total': total}
        if step % 3 == 0:
            fetches['dump'] = tf.py_func(dump, [ids], tf.int64)
        print(step, sess.run(fetches)['total'])
print(dumped)
