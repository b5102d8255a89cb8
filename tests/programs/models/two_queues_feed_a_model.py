# looped
"""A loop fetches the batches of two endless queues, and feeds them to its model."""
import tensorflow as tf


def queue_of(values):
    (value,) = tf.train.slice_input_producer([tf.constant(values)], shuffle=False)
    return tf.train.batch([value], 2)


train_batch, test_batch = queue_of([1.0, 2.0, 3.0]), queue_of([5.0, 6.0])
x = tf.placeholder(tf.float32, [2])
loss = tf.reduce_mean(tf.square(x - tf.Variable(0.0)))
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    try:
        for step in range(4):
            if step % 2:
                rows = sess.run(test_batch)
                print("%.3f" % sess.run(loss, {x: rows}))
            rows = sess.run(train_batch)
            sess.run(train_op, {x: rows})
    except tf.errors.OutOfRangeError:
        print("done")
    finally:
        coord.request_stop()
    coord.join(threads)
