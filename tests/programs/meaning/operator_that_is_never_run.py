# shimmed

import tensorflow as tf

one = tf.constant(1)
remainder = one % tf.constant(0)
with tf.Session() as sess:
    print(int(sess.run(one)))
