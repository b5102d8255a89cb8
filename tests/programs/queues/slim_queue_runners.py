import tensorflow as tf

slim = tf.contrib.slim

number, = tf.train.slice_input_producer([[3, 1, 4, 1, 5]], shuffle=False)
pair = tf.train.batch([number], 2)

with tf.Session() as sess:
    with slim.queues.QueueRunners(sess):
        for _ in range(3):
            print(sess.run(pair).tolist())
