import tensorflow as tf

n = tf.Variable(tf.constant(2 ** 30), trainable=False)
bump = n.assign(n + 1)
with tf.Session() as sess:
    sess.run(n.initializer)
    done = sess.run(bump)
    print('examples: {}'.format(done * 32), done + done.item() * 0 + 2 ** 30)
