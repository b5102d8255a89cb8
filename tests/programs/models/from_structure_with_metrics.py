# looped
"""A streaming metric over two splits that share one iterator."""
import tensorflow as tf


def decode(record):
    values = tf.decode_raw(record, tf.uint8)
    return tf.to_float(values[1:]) / 255.0, tf.to_int32(values[0]) % 2


glyphs = tf.data.FixedLengthRecordDataset("data/glyphs.bin", 17).map(decode)
train = glyphs.take(7).batch(3)
valid = glyphs.skip(7).batch(2)

iterator = tf.data.Iterator.from_structure(train.output_types, train.output_shapes)
pixels, labels = iterator.get_next()
use_train = iterator.make_initializer(train)
use_valid = iterator.make_initializer(valid)

weights = tf.Variable(tf.zeros([16, 2]))
loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.matmul(pixels, weights))
train_op = tf.train.AdamOptimizer(0.05).minimize(loss)
mean_loss, add_loss = tf.metrics.mean(loss)


def run_split(sess, initializer, ops):
    sess.run([initializer, tf.local_variables_initializer()])
    steps = 0
    try:
        while True:
            sess.run(ops)
            steps += 1
    except tf.errors.OutOfRangeError:
        return steps, float(sess.run(mean_loss))


with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(2):
        print("train", run_split(sess, use_train, [train_op, add_loss]))
        print("valid", run_split(sess, use_valid, add_loss))
