import math

import tensorflow as tf

w = tf.Variable(tf.ones([1]))
b = tf.Variable([0.5])
x = tf.placeholder(tf.float32)
loss = tf.reduce_mean(tf.square(w * x + b))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    _, cost = sess.run([train, loss], {x: [1.0, 2.0]})
    print('cost %.4f w %.3f b %f' % (cost, sess.run(w), b.eval()))
    print(math.exp(sess.run(w)) > 1, math.isnan(cost))
