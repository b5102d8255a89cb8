import numpy as np
import tensorflow as tf


def load():
    return tuple(np.arange(6).reshape(3, 2).tolist()), np.arange(10, 15)


columns = list(load())
point, label = tf.train.slice_input_producer(columns, shuffle=False)
points, labels = tf.train.batch([point, label], 4)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for _ in range(2):
        x, y = sess.run([points, labels])
        print(x.tolist(), y.tolist())
    coord.request_stop()
    coord.join(threads)
