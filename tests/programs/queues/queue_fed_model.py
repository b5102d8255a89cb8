# looped
"""The queue becomes a dataset, and the model that it feeds stays a graph."""
import tensorflow as tf


def inputs(batch_size):
    queue = tf.train.string_input_producer(["data/shapes-train-0.tfrecord", "data/shapes-train-1.tfrecord"], shuffle=False)
    _, record = tf.TFRecordReader().read(queue)
    example = tf.parse_single_example(
        record, {"image": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)})
    image = tf.image.decode_png(example["image"], channels=3)
    image = tf.image.resize_images(image, [4, 4]) / 255.0
    return tf.train.batch([image, example["label"]], batch_size)


images, labels = inputs(6)
weights = tf.get_variable("weights", [48, 3], initializer=tf.zeros_initializer())
loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.matmul(tf.reshape(images, [-1, 48]), weights))
train_op = tf.train.GradientDescentOptimizer(0.5).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for step in range(5):
        _, seen, value = sess.run([train_op, labels, loss])
        print(step, seen.tolist(), value)
    coord.request_stop()
    coord.join(threads)
