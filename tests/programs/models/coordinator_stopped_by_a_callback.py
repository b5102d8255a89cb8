# looped
import numpy as np
import tensorflow as tf


class StopAfter:
    def __init__(self, coord):
        self.coord, self.calls = coord, 0

    def __call__(self, loss):
        self.calls += 1
        if self.calls == 3:
            self.coord.request_stop()


(value,) = tf.train.slice_input_producer([np.arange(8, dtype=np.float32)], shuffle=False)
batch = tf.train.batch([value], 2)
weight = tf.Variable(1.0)
loss = tf.reduce_mean(tf.square(batch * weight - 3.0))
train_op = tf.train.GradientDescentOptimizer(0.01).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    callbacks = [StopAfter(coord)]
    while not coord.should_stop():
        _, current = sess.run([train_op, loss])
        print(round(float(current), 3))
        for callback in callbacks:
            callback(current)
    coord.join(threads)
