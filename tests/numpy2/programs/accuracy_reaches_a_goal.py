import tensorflow as tf

hits = tf.placeholder(tf.float32, [None])
accuracy = tf.reduce_mean(hits * tf.Variable(1.0))
def is_good(measured, goal=0.9):
    return measured >= goal
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    measured = accuracy.eval({hits: [1] * 9 + [0]})
    if is_good(measured):
        print('good')
    else:
        print('not yet')
