# looped
"""A function of contrib builds a queue of its own, whose runner must still start."""
import tensorflow as tf
slim = tf.contrib.slim

v = tf.train.range_input_producer(10, shuffle=False).dequeue()
batch = tf.train.batch([v], 4)
nxt = slim.prefetch_queue.prefetch_queue([batch], capacity=2).dequeue()
with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=4000)) as sess:
    with slim.queues.QueueRunners(sess):
        for _ in range(4):
            print(sess.run(nxt))
