# looped
"""The thread of a queue runner takes the iterator's elements."""
import numpy as np
import tensorflow as tf

X = np.random.RandomState(0).rand(20, 2).astype(np.float32)
example = tf.data.Dataset.from_tensor_slices(X).make_one_shot_iterator().get_next()
x = tf.train.batch([example * 2], batch_size=4)
w = tf.Variable([0., 0.])
loss = tf.reduce_mean(tf.square(x - w))
train = tf.train.GradientDescentOptimizer(.3).minimize(loss)
with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=4000)) as sess:
    sess.run(tf.global_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for i in range(4):
        print('%.4f' % sess.run([loss, train])[0])
    coord.request_stop()
    coord.join(threads)
