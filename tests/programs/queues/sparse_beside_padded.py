# shimmed
import tensorflow as tf

line = tf.train.string_input_producer(["a b c", "d", "e f", "g"], shuffle=False).dequeue()
words = tf.string_split([line])
sparse_batch, dense_batch = tf.train.batch([words, words.values], 2, dynamic_pad=True)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    sparse, dense = sess.run([sparse_batch, dense_batch])
    print(sparse.dense_shape.tolist(), dense.tolist())
    coord.request_stop()
    coord.join(threads)
