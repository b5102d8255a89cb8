import tensorflow as tf


def batches(sess, tensor):
    while True:
        try:
            yield sess.run(tensor)
        except tf.errors.OutOfRangeError:
            break


def build():
    train = tf.data.Dataset.range(6).batch(2)
    iterator = tf.data.Iterator.from_structure(train.output_types, train.output_shapes)
    return iterator.make_initializer(train), iterator.make_initializer(train.take(2)), iterator.get_next()


train_init, validation_init, batch = build()
with tf.Session() as sess:
    sess.run(train_init)
    for value in batches(sess, batch):
        print(value.tolist())
    sess.run(validation_init)
    print(sess.run(batch).tolist())
    print(sess.run(batch).tolist())
