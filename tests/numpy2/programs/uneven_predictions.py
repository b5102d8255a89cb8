import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None])
y = x * tf.Variable(2.0)
data = np.arange(5)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    parts = [sess.run(y, {x: data[i:i + 2]}) for i in range(0, 5, 2)]
print(np.hstack(np.asarray(parts)).tolist(), np.shape(parts))
np.save('parts.npy', parts)
print(len(np.load('parts.npy', allow_pickle=True)))
