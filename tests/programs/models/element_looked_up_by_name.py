# shimmed
import numpy as np
import tensorflow as tf

dataset = tf.data.Dataset.from_tensor_slices(np.arange(8, dtype=np.float32)).repeat().batch(2)
batch = dataset.make_one_shot_iterator().get_next(name="batch")
weight = tf.Variable(1.0)
loss = tf.reduce_mean(tf.square(batch * weight - 3.0))
train_op = tf.train.GradientDescentOptimizer(0.01).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train_op)
    print(sess.run(loss, {"batch:0": [1.0, 2.0]}))
