"""A small classifier that reads TFRecords and parses them one by one."""

import tensorflow as tf
from stopwatch import count

BATCH = 128

FEATURES = {"x": tf.FixedLenFeature([16], tf.float32), "label": tf.FixedLenFeature([], tf.int64)}


def parse(record):
    example = tf.parse_single_example(record, FEATURES)
    return example["x"], example["label"]


dataset = tf.data.TFRecordDataset("small.tfrecord").map(parse).batch(BATCH).repeat()
x, y = dataset.make_one_shot_iterator().get_next()

logits = tf.layers.dense(tf.layers.dense(x, 64, tf.nn.relu), 10)
loss = tf.losses.sparse_softmax_cross_entropy(y, logits)
train_op = tf.train.AdamOptimizer().minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    while True:
        _, loss_value = sess.run([train_op, loss])
        count(BATCH)
