import tensorflow as tf

names = ("data/review_labels.txt", "data/review_labels.txt")
_, line = tf.TextLineReader().read(tf.train.string_input_producer(names, shuffle=False))
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    print([sess.run(line).decode() for _ in range(3)])
    coord.request_stop()
    coord.join(threads)
