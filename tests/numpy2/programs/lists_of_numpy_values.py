import numpy as np
import tensorflow as tf

rows = np.arange(6).reshape(3, 2)
means = [np.mean(row) for row in rows]
features = {'rows': [[half for half in row / 2] for row in rows], 'large': [np.int64(2 ** 40)] * 3}
data = tf.data.Dataset.from_tensor_slices((means, list(rows[:, 0]), rows, features))
level, first, pair, more = data.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(*[value.dtype for value in sess.run([level * tf.ones([]), first, pair, more['rows'], more['large']])])
    print(sess.run(tf.constant(means)).dtype, sess.run(tf.convert_to_tensor(list(rows[0]))).dtype)
