"""A dict and a namespace hold datasets, iterators and tensors side by side."""
import types

import tensorflow as tf


def squares():
    parts = {}
    parts["data"] = tf.data.Dataset.range(6)
    parts["data"] = parts["data"].batch(4)
    parts["iterator"] = parts["data"].make_initializable_iterator()
    parts["batch"] = parts["iterator"].get_next()
    squared = parts["batch"] * parts["batch"]
    with tf.Session() as sess:
        sess.run(parts["iterator"].initializer)
        try:
            while True:
                rows, values = sess.run((parts["batch"], squared))
                print(rows.tolist(), values.tolist())
        except tf.errors.OutOfRangeError:
            print("done")


def shuffled():
    state = types.SimpleNamespace()
    state.data = tf.data.Dataset.range(4).shuffle(4, seed=3)
    state.data = state.data.repeat()
    pair = (state.data.make_one_shot_iterator(), "endless")
    state.iterator, _ = pair
    state.number = state.iterator.get_next()
    with tf.Session() as sess:
        for _ in range(6):
            print(sess.run(state.number))


squares()
shuffled()
