# looped
"""Reading a moving average takes no batch."""
import numpy as np
import tensorflow as tf

rs = np.random.RandomState(1)
X = rs.randn(24, 2).astype('f')
Y = (X[:, 0] + rs.randn(24) > 0).astype('f')
x, y = tf.data.Dataset.from_tensor_slices((X, Y)).batch(6).repeat(3).make_one_shot_iterator().get_next()
w = tf.Variable([0.1, 0.5])
p = tf.sigmoid(tf.tensordot(x, w, 1))
loss = tf.losses.log_loss(y, p)
train = tf.train.GradientDescentOptimizer(.5).minimize(loss)
ema = tf.train.ExponentialMovingAverage(0.9)
track = ema.apply([loss])
smooth = ema.average(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    step = 0
    try:
        while True:
            sess.run([train, track])
            step += 1
            if step % 2 == 0:
                print(step, 'smoothed loss %.4f' % sess.run(smooth))
    except tf.errors.OutOfRangeError:
        print('finished', step)
