# looped
"""A model trains on the lines of the files that were enqueued by hand."""
import tensorflow as tf

paths = ["data/vocab.txt", "data/review_labels.txt"]
path = tf.placeholder(tf.string, [])
path_queue = tf.FIFOQueue(4, tf.string, shapes=[[]])
enqueue = path_queue.enqueue(path)
_, line = tf.TextLineReader().read(path_queue)
lengths = tf.train.batch([tf.cast(tf.strings.length(line), tf.float32)], 8)

mean = tf.Variable(0.0)
loss = tf.reduce_mean(tf.square(lengths - mean))
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for one in paths:
        sess.run(enqueue, {path: one})
    sess.run(path_queue.close())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    steps = 0
    try:
        while True:
            sess.run(train_op)
            steps += 1
    except tf.errors.OutOfRangeError:
        print(steps, "%.3f" % sess.run(mean))
    coord.request_stop()
    coord.join(threads)
