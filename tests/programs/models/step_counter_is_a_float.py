# looped
import numpy as np
import tensorflow as tf

dataset = tf.data.Dataset.from_tensor_slices(np.arange(8, dtype=np.float32)).repeat().batch(2)
batch = dataset.make_one_shot_iterator().get_next()
counter = tf.get_variable("global_step", [], initializer=tf.constant_initializer(2), trainable=False)
loss = tf.reduce_mean(tf.square(batch * tf.Variable(1.0) - 3.0))
train_op = tf.train.GradientDescentOptimizer(0.01).minimize(loss, counter)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(tf.train.global_step(sess, counter), 5):
        sess.run(train_op)
        print(step, tf.train.global_step(sess, counter))
