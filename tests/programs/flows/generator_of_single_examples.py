"""A generator that feeds large batches: structures, conversions, arguments, errors and the end of a pass."""

import collections

import numpy as np
import tensorflow as tf

Pair = collections.namedtuple("Pair", ["word", "code"])


def rows(count, suffix):
    for number in range(count):
        word = "é%d" % number + suffix.decode()
        yield {"pair": Pair(word, 250 + number), "half": number / 2}, list(range(number % 3))


def with_a_bad_shape():
    for number in range(40):
        yield np.full(3 if number == 20 else 2, number + 0.5)


types = ({"pair": Pair(tf.string, tf.uint8), "half": tf.float32}, tf.int64)
shapes = ({"pair": Pair([], []), "half": []}, [None])
dataset = tf.data.Dataset.from_generator(rows, types, shapes, args=(18, "!"))
dataset = dataset.map(lambda row, ids: (row["pair"].word, tf.cast(row["pair"].code, tf.int32), ids))
iterator = dataset.repeat(2).padded_batch(16, ([], [], [None])).make_initializable_iterator()
words, codes, ids = iterator.get_next()

checked = tf.data.Dataset.from_generator(with_a_bad_shape, output_types=tf.int32, output_shapes=[2])
pairs = checked.apply(tf.data.experimental.ignore_errors()).batch(64).make_one_shot_iterator().get_next()

with tf.Session() as sess:
    for steps in (1, 3):
        sess.run(iterator.initializer)
        for _ in range(steps):
            print([part.tolist() for part in sess.run([words, codes, ids])])
    print(sess.run(pairs).tolist())
