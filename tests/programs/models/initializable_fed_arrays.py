# looped
"""One iterator serves training and testing, with the arrays and the batch size fed to its initializer."""
import numpy as np
import tensorflow as tf

random = np.random.RandomState(0)
points = random.rand(14, 2)
heights = points.dot([2.0, -1.0]) + 0.5

x_in = tf.placeholder(tf.float32, [None, 2])
y_in = tf.placeholder(tf.float32, [None])
batch_size = tf.placeholder(tf.int64, [])
dataset = tf.data.Dataset.from_tensor_slices((x_in, y_in)).shuffle(10, seed=4).batch(batch_size)
iterator = dataset.make_initializable_iterator()
x, y = iterator.get_next()

slope = tf.get_variable("slope", [2], initializer=tf.zeros_initializer())
offset = tf.get_variable("offset", [], initializer=tf.zeros_initializer())
loss = tf.reduce_mean(tf.square(tf.reduce_sum(x * slope, 1) + offset - y))
learning_rate = tf.placeholder(tf.float32, [])
train_op = tf.train.MomentumOptimizer(learning_rate, 0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(2):
        sess.run(iterator.initializer, {x_in: points[:10], y_in: heights[:10], batch_size: 4})
        while True:
            try:
                _, value = sess.run([train_op, loss], {learning_rate: 0.2 / (epoch + 1)})
            except tf.errors.OutOfRangeError:
                break
            print("train", epoch, value)
        sess.run(iterator.initializer, {x_in: points[10:], y_in: heights[10:], batch_size: 100})
        print("test", epoch, sess.run(loss))
