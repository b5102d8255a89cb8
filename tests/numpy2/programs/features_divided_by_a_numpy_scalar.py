import numpy as np
import tensorflow as tf

features = np.ones((4, 2), dtype='float32')
features = (features - np.mean([0.25, 0.75])) * np.log(2)
batch = tf.data.Dataset.from_tensor_slices(features).batch(2).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    values = sess.run(batch + tf.ones([2]))
    print(values.dtype, values.tolist())
