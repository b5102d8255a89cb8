# looped
import tensorflow as tf
from inputs import *

total = tf.get_variable("total", initializer=tf.constant(0, tf.int64))
step = tf.assign_add(total, next_number())
with tf.Session() as sess:
    sess.run(total.initializer)
    print([int(sess.run(step)) for _ in range(3)])
