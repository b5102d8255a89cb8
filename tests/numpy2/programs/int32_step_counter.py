import tensorflow as tf

step = tf.Variable(30000000, trainable=False)
advance = tf.assign_add(step, 1)
batch_size = 128
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        now = sess.run(advance)
        print('seen %d examples' % (now * batch_size))
