# looped
import sys

import tensorflow as tf


def inputs(is_training):
    number = tf.train.range_input_producer(6, shuffle=False).dequeue()
    if is_training:
        result = tf.train.batch([number], 2)
    else:
        result = tf.stack([number, -number])
    return result


class Model(object):
    def __init__(self, inputs):
        self.inputs = inputs

    def build(self):
        return self.inputs * tf.get_variable("weight", initializer=2)


output = Model(inputs(len(sys.argv) < 5)).build()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    print(sess.run(output).tolist())
    coord.request_stop()
    coord.join(threads)
