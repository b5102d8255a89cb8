import tensorflow as tf

line = tf.train.string_input_producer(["a b c", "d", "e f", "g"], shuffle=False).dequeue()
words = tf.string_split([line])
word_batch, line_batch = tf.train.batch([words, line], 2)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for _ in range(2):
        sparse, lines = sess.run([word_batch, line_batch])
        print(sparse.indices.tolist(), sparse.dense_shape.tolist(), lines.tolist())
    coord.request_stop()
    coord.join(threads)
