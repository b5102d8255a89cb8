# looped
"""The variables in the pairs of compute_gradients take no batch."""
import numpy as np
import tensorflow as tf

X = np.random.RandomState(0).rand(20, 2).astype(np.float32)
x = tf.data.Dataset.from_tensor_slices(X).batch(4).repeat().make_one_shot_iterator().get_next()
w = tf.Variable([0.5, 0.1], name='w')
loss = tf.reduce_mean(tf.square(x - w))
opt = tf.train.GradientDescentOptimizer(.3)
grads = opt.compute_gradients(loss)
train = opt.apply_gradients(grads)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(4):
        _, l = sess.run([train, loss])
        print('%.4f' % l)
        for grad, var in grads:
            print(var.op.name, sess.run(var).round(3).tolist())
