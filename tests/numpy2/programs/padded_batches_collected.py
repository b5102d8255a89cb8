import numpy as np
import tensorflow as tf

ds = tf.data.Dataset.range(1, 6).map(lambda n: tf.range(n))
item = ds.make_one_shot_iterator().get_next()
def drain(sess, tensor):
    out = []
    try:
        while True:
            out.append(sess.run(tensor))
    except tf.errors.OutOfRangeError:
        return np.asarray(out)
with tf.Session() as sess:
    rows = drain(sess, item)
print(rows.shape, [len(r) for r in rows])
