# looped
import numpy as np
import tensorflow as tf

values = np.arange(24, dtype=np.float32).reshape(12, 2)
batch = tf.data.Dataset.from_tensor_slices(values).repeat().batch(3).make_one_shot_iterator().get_next()
normalize = tf.layers.BatchNormalization(momentum=0.5)
loss = tf.reduce_mean(tf.square(normalize(batch, training=True) - 1.0))
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train_op)
        sess.run(normalize.updates)
    print(sess.run(normalize.moving_mean))
