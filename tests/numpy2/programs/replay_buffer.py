import random

import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2])
doubled = x * tf.Variable(2.0)
memory = []
for step in range(3):
    state = np.ones(2) * step
    memory.append((state, step, step == 2))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    batch = np.array(random.sample(memory, 3))
    print(sess.run(doubled, {x: np.vstack(batch[:, 0])}).sum())
