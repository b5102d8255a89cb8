import numpy as np
import stopwatch
import tensorflow as tf

rows = np.random.rand(20000, 784).astype(np.float32)
kinds = np.arange(20000) % 10
rows_input = tf.placeholder(tf.float32, [None, 784])
kinds_input = tf.placeholder(tf.int64, [None])
dataset = tf.data.Dataset.from_tensor_slices((rows_input, kinds_input)).shuffle(5000).batch(100)
iterator = dataset.make_initializable_iterator()
xs, labels = iterator.get_next()

with tf.Session() as sess:
    for epoch in range(1000):
        sess.run(iterator.initializer, {rows_input: rows, kinds_input: kinds})
        while True:
            try:
                x, label = sess.run([xs, labels])
            except tf.errors.OutOfRangeError:
                break
            stopwatch.count(len(label))
