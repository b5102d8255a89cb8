# shimmed
import tensorflow as tf

first = tf.constant([1, 2])
second = tf.constant([1, 2])
with tf.Session() as sess:
    print(len(set([first, second, first])), sess.run(first + second).tolist())
