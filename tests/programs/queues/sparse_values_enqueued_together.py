import tensorflow as tf

lines = tf.train.string_input_producer(["a b c", "d", "e f", "g"], shuffle=False).dequeue_many(2)
word_batch = tf.train.batch([tf.string_split(lines)], 1, enqueue_many=True)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for _ in range(4):
        sparse = sess.run(word_batch)
        print(sparse.values.tolist(), sparse.dense_shape.tolist())
    coord.request_stop()
    coord.join(threads)
