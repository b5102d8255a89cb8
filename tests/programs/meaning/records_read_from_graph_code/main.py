# looped
import tensorflow as tf

import records


def make_data():
    records.write("numbers.tfrecord")
    print(records.count("numbers.tfrecord"))


def train():
    record = tf.data.TFRecordDataset("numbers.tfrecord").make_one_shot_iterator().get_next()
    total = tf.Variable(0.0)
    step = total.assign_add(tf.string_to_number(record))
    with tf.Session() as sess:
        sess.run(total.initializer)
        print([float(sess.run(step)) for _ in range(3)])


make_data()
train()
