"""A function returns the tuple that a reader gave, beside other values, and no queue batches it."""

import numpy as np
import tensorflow as tf


def write_data(paths):
    for shard, path in enumerate(paths):
        with tf.python_io.TFRecordWriter(path) as out:
            for i in range(shard, 7, len(paths)):
                example = tf.train.Example(features=tf.train.Features(feature={
                    "x": tf.train.Feature(int64_list=tf.train.Int64List(value=[i, i * 19, 250 - i])),
                    "y": tf.train.Feature(int64_list=tf.train.Int64List(value=[i])),
                }))
                out.write(example.SerializeToString())


def read_batch(files):
    filename_queue = tf.train.string_input_producer(files, seed=73)
    reader = tf.TFRecordReader()
    _, record = reader.read(filename_queue)
    parsed = tf.io.parse_single_example(record, features={
        "x": tf.io.FixedLenFeature([3], tf.int64),
        "y": tf.io.FixedLenFeature([], tf.int64),
    })
    return (tf.cast(parsed["x"], tf.float32), parsed["y"])


def build():
    files = ['part-0.tfrecord', 'part-1.tfrecord']
    write_data(files)
    factors = np.ones(2, np.float32)

    next_element = read_batch(files)

    result = tf.reduce_sum(tf.cast(next_element[0], tf.float32)) * factors[0]
    return factors, next_element, result


def consume(session, result, next_element):
    count = 0
    value, ids = session.run([result, next_element[1]])
    if count % 2 == 1:
        print("peek", session.run(next_element[1]).tolist())
    print("first", value.tolist(), ids.tolist())
    try:
        for step in range(3):
            value, ids = session.run([result, next_element[1]])
            if count % 2 == 1:
                print("peek", session.run(next_element[1]).tolist())
            print(value.tolist(), ids.tolist())
            count += 1
    except tf.errors.OutOfRangeError:
        print("ran out")
    print("count", count)


def main():
    factors, next_element, result = build()
    factors[0] += 1
    with tf.Session() as session:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess=session, coord=coord)
        consume(session, result, next_element)
        coord.request_stop()
        coord.join(threads)


if __name__ == "__main__":
    main()
