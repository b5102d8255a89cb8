# shimmed
"""An op with effects runs only when it is among the fetches."""
import numpy as np
import tensorflow as tf

dumped = []

def dump(ids):
    dumped.append(ids.tolist())
    return np.int64(len(ids))

ids = tf.data.Dataset.range(12).batch(2).make_one_shot_iterator().get_next()
total = tf.reduce_sum(ids)
dump_op = tf.py_func(dump, [ids], tf.int64)
with tf.Session() as sess:
    for step in range(6):
        fetches = {'total': total}
        if step % 3 == 0:
            fetches['dump'] = dump_op
        print(step, sess.run(fetches)['total'])
print(dumped)
