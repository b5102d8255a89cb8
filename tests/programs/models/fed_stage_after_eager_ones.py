# looped
"""Only the last stage depends on a placeholder."""

import numpy as np
import tensorflow as tf


class Trainer(object):
    def __init__(self):
        inputs = (np.arange(11) * 2).astype(np.int64)
        targets = list(range(11))
        self.batch_size_ph = tf.placeholder(tf.int64, shape=[])
        dataset = tf.data.Dataset.from_tensor_slices({"x": inputs, "y": targets})
        dataset = dataset.take(8)
        dataset = dataset.batch(self.batch_size_ph, drop_remainder=True)
        validation = dataset.take(2)
        iterator = tf.data.Iterator.from_structure(dataset.output_types, dataset.output_shapes)
        self.init_op = iterator.make_initializer(dataset)
        self.validation_init_op = iterator.make_initializer(validation)
        batch = iterator.get_next()
        self.weight = tf.Variable(0.5)
        signal = tf.tanh(tf.reduce_mean(tf.cast(batch["x"], tf.float32)) / 9)
        self.loss = tf.square(self.weight * signal - tf.reduce_mean(tf.cast(batch["y"], tf.float32)))
        self.train_op = tf.train.AdamOptimizer(0.1).minimize(self.loss)

    def run(self):
        sess = tf.Session()
        sess.run(tf.global_variables_initializer())
        sess.run(self.init_op, feed_dict={self.batch_size_ph: 2})
        try:
            while True:
                _, value = sess.run([self.train_op, self.loss])
                print("loss", float(value))
        except tf.errors.OutOfRangeError:
            pass
        sess.run(self.validation_init_op, feed_dict={self.batch_size_ph: 2})
        while True:
            try:
                _, value = sess.run([self.train_op, self.loss])
            except tf.errors.OutOfRangeError:
                print("end of data")
                break
            print("loss", float(value))
        print("weight", float(sess.run(self.weight)))


Trainer().run()
