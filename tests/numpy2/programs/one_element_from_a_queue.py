import tensorflow as tf

label = tf.train.slice_input_producer([[3, 4, 5]], shuffle=False)[0]
batch = tf.train.batch([label], 1)
with tf.Session() as sess:
    coordinator = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coordinator)
    print([int(sess.run(batch)) for _ in range(3)])
    coordinator.request_stop()
    coordinator.join(threads)
