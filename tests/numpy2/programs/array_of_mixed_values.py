import numpy as np
import tensorflow as tf

w = tf.Variable([2.0])
b = tf.Variable(1.0)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    point = np.array([sess.run(w), sess.run(b)], dtype=np.float32)
    both = np.array(sess.run([tf.zeros([2, 3]), tf.zeros([3])]))
print(point.tolist(), both.shape)
