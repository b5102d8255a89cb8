import numpy as np
import tensorflow as tf

ids = tf.data.Dataset.from_tensors(([0, 1], [2, 0])).make_one_shot_iterator().get_next()
table = np.arange(6).reshape(2, 3)
def pick(scores, rows, columns):
    return scores[[rows, columns]]
with tf.Session() as sess:
    r, c = sess.run(ids)
    print(pick(table, r, c).tolist(), table[[r.tolist(), c.tolist()]].tolist(), table[list(zip(*[(0, 1), (1, 2)]))].tolist())
