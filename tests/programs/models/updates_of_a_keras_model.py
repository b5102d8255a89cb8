# looped
import numpy as np
import tensorflow as tf

values = np.arange(24, dtype=np.float32).reshape(12, 2)
batch = tf.data.Dataset.from_tensor_slices(values).repeat().batch(3).make_one_shot_iterator().get_next()
normalize = tf.keras.layers.BatchNormalization(momentum=0.5)
net = tf.keras.Sequential([normalize])
loss = tf.reduce_mean(tf.square(net(batch, training=True) - 1.0))
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
update_op = tf.group(normalize.updates)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train_op)
        sess.run(update_op)
    print(sess.run(normalize.moving_mean))
