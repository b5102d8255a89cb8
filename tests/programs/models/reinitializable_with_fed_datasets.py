# looped
"""Both datasets of one iterator depend on placeholders."""

import tensorflow as tf


def write_data(paths):
    for shard, path in enumerate(paths):
        with tf.python_io.TFRecordWriter(path) as out:
            for i in range(shard, 11, len(paths)):
                example = tf.train.Example(
                    features=tf.train.Features(
                        feature={
                            "x": tf.train.Feature(int64_list=tf.train.Int64List(value=[i, i * 19, 250 - i])),
                            "y": tf.train.Feature(int64_list=tf.train.Int64List(value=[i])),
                        }
                    )
                )
                out.write(example.SerializeToString())


def parse(record):
    parsed = tf.parse_single_example(
        record,
        features={
            "x": tf.FixedLenFeature([3], tf.int64),
            "y": tf.FixedLenFeature([], tf.int64),
        },
    )
    return tf.cast(parsed["x"], tf.float32)


def main():
    files = ["part-0.tfrecord", "part-1.tfrecord"]
    write_data(files)
    files_ph = tf.placeholder(tf.string, shape=[None])
    batch_size_ph = tf.placeholder(tf.int64, shape=[])
    dataset = (
        tf.data.TFRecordDataset(files_ph).map(parse).shuffle(buffer_size=8, seed=73).batch(batch_size_ph)
    )
    validation = dataset.take(2)
    iterator = tf.data.Iterator.from_structure(dataset.output_types, dataset.output_shapes)
    init_op = iterator.make_initializer(dataset)
    validation_init_op = iterator.make_initializer(validation)
    next_element = iterator.get_next()
    weight = tf.Variable(0.5)
    signal = tf.tanh(tf.reduce_mean(tf.cast(next_element, tf.float32)) / 9)
    loss = tf.square(weight * signal - 1.0)
    train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)

    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        count = 0
        sess.run(init_op, {files_ph: files, batch_size_ph: 3})
        try:
            for i in range(5):
                _, out = sess.run([train_op, loss])
                print("loss", float(out))
                count += 1
        except tf.errors.OutOfRangeError:
            print("ran out")
        print("count", count)
        sess.run(validation_init_op, {files_ph: files, batch_size_ph: 3})
        try:
            while True:
                _, out = sess.run([train_op, loss])
                print("loss", float(out))
        except Exception:
            pass
        print("weight", float(sess.run(weight)))


if __name__ == "__main__":
    main()
