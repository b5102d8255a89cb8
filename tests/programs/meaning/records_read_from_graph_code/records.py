import tensorflow as tf


def write(path):
    with tf.python_io.TFRecordWriter(path) as writer:
        for number in range(3):
            writer.write(b"%d" % number)


def count(path):
    return sum(1 for _ in tf.python_io.tf_record_iterator(path))
