import tensorflow as tf

line = tf.train.string_input_producer(["1,2,0", "3,4,1"], shuffle=False).dequeue()
width, height, label = tf.decode_csv(line, [[0], [0], [0]])
sizes = [width, height]
size_batch, label_batch = tf.train.batch([sizes, label], 2)
with tf.Session() as sess:
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    x, y = sess.run([size_batch, label_batch])
    print(x.tolist(), y.tolist())
    coord.request_stop()
    coord.join(threads)
