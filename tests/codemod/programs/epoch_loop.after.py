import tensorflow as tf

from project import log


def decode(record):
    values = tf.io.decode_raw(record, tf.uint8)
    return tf.cast(values[1:], tf.float32), values[0]


dataset = tf.data.FixedLengthRecordDataset("digits.bin", 785).map(decode).batch(32)
for epoch in range(3):
    for images, labels in dataset:
        value, ids = tf.reduce_mean(images).numpy(), labels.numpy()
        log(epoch, value, ids)
