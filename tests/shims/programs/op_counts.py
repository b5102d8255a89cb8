"""The seed that the next op would get after each call. The codemod relies on these being those of 1.15.5."""

import numpy as np
import tensorflow as tf

Dataset = tf.data.Dataset


def numbers():
    return Dataset.range(5)


def size():
    return tf.placeholder(tf.int64, [])


def shared_iterator():
    iterator = tf.data.Iterator.from_structure(tf.int64, [])
    return iterator.make_initializer(numbers()), iterator.get_next()


def read(reader):
    return reader.read(tf.train.string_input_producer(["a"]))


def hand_built_queue():
    queue = tf.RandomShuffleQueue(3, 0, tf.int32, [[]])
    return (
        queue.enqueue_many([[1, 2]]),
        queue.enqueue(1),
        queue.dequeue(),
        queue.dequeue_many(2),
        queue.close(),
    )


BUILDERS = [
    lambda: (numbers(), Dataset.range(1, size(), 2)),
    lambda: Dataset.from_tensor_slices((np.arange(3), {"a": ["x", "y", "z"]}, tf.range(3))),
    lambda: (Dataset.from_tensors([1, 2]), Dataset.from_generator(list, tf.int32)),
    lambda: (tf.data.TFRecordDataset("a"), tf.data.TFRecordDataset(["a", "b"], "GZIP", 100)),
    lambda: tf.data.TFRecordDataset(Dataset.list_files("a", shuffle=False)),
    lambda: (
        tf.data.TextLineDataset("a"),
        tf.data.TextLineDataset(tf.placeholder(tf.string, [None]), "GZIP"),
    ),
    lambda: (tf.data.FixedLengthRecordDataset("a", 3), tf.data.FixedLengthRecordDataset(["a"], 3, 1, 1)),
    lambda: (Dataset.list_files("a"), Dataset.list_files(["a", "b"], seed=3)),
    lambda: numbers().map(lambda n: n + 1).map(tf.abs, 2).filter(lambda n: n > 1),
    lambda: numbers().flat_map(Dataset.range),
    lambda: numbers().batch(2).batch(size(), drop_remainder=True),
    lambda: numbers().repeat().repeat(2).repeat(size()),
    lambda: numbers().shuffle(2).shuffle(size(), seed=1).shuffle(2, reshuffle_each_iteration=False),
    lambda: (
        numbers().take(2).skip(size()).shard(2, 0).cache().prefetch(1).prefetch(tf.data.experimental.AUTOTUNE)
    ),
    lambda: Dataset.zip((numbers(), numbers().concatenate(numbers()))),
    lambda: numbers().shuffle(2).repeat().make_one_shot_iterator().get_next(),
    lambda: Dataset.zip((numbers(), numbers())).make_initializable_iterator().get_next(),
    lambda: (tf.data.make_one_shot_iterator(numbers()), tf.data.make_initializable_iterator(numbers())),
    shared_iterator,
    lambda: (tf.constant([1, 2]), tf.constant(0.5, shape=[2]), tf.convert_to_tensor(np.arange(3))),
    lambda: (tf.range(5), tf.range(1, 5, dtype=tf.int64), tf.range(size())),
    lambda: (size() + 1, 2 * size(), size() - size(), size() < 3, size() >= size()),
    lambda: (tf.cast(size(), tf.float32), tf.cast(size(), tf.int64), tf.to_float(size())),
    lambda: (tf.random_shuffle([1, 2]), tf.random.shuffle(tf.range(3), seed=1)),
    lambda: (tf.random_uniform([2]), tf.random.uniform([], maxval=2), tf.random_uniform([], 0, 9, tf.int32)),
    lambda: tf.train.range_input_producer(5).dequeue_many(2),
    lambda: tf.train.string_input_producer(["a"], num_epochs=1, shuffle=False).dequeue(),
    lambda: tf.train.slice_input_producer([[1, 2], np.arange(2)], num_epochs=1),
    lambda: (read(tf.TextLineReader()), read(tf.TFRecordReader()), read(tf.WholeFileReader())),
    hand_built_queue,
]

for number, build in enumerate(BUILDERS):
    with tf.Graph().as_default():
        tf.set_random_seed(1)
        build()
        print(number, tf.random.get_seed(None))

tf.set_random_seed(1)
kept = Dataset.range(12).filter(lambda n: tf.random_uniform([]) < 0.5)
lots = Dataset.range(12).map(lambda n: (n + 1, tf.random_uniform([]))).filter(lambda n, lot: lot < 0.5)
with tf.Session() as sess:
    for dataset in kept, lots.map(lambda n, lot: n):
        print(sess.run(dataset.batch(12).make_one_shot_iterator().get_next()).tolist())
