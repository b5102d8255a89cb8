"""A stored op enqueues one fed file name in each turn of a loop."""
import os

import tensorflow as tf

SHARDS = ["shapes-valid.tfrecord", "shapes-train-1.tfrecord"]

filename_queue = tf.FIFOQueue(capacity=10, dtypes=[tf.string], shapes=[()])
filename = tf.placeholder(tf.string)
enqueue_filename = filename_queue.enqueue([filename])
close_filename_queue = filename_queue.close()
_, record = tf.TFRecordReader().read(filename_queue)
sizes = tf.train.batch([tf.strings.length(record)], 7, allow_smaller_final_batch=True)

with tf.Session() as sess:
    for shard in SHARDS:
        print("queued", shard)
        sess.run(enqueue_filename, feed_dict={filename: os.path.join("data", shard)})
    sess.run(enqueue_filename, feed_dict={filename: "data/shapes-valid.tfrecord"})
    sess.run(close_filename_queue)
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(coord=coord)
    try:
        while True:
            print(sess.run(sizes).tolist())
    except tf.errors.OutOfRangeError:
        print("no more files")
    coord.request_stop()
    coord.join(threads)
