import tensorflow as tf


def add_up(rows):
    return rows.sum()


def make_iterators(dataset):
    return {"train": dataset.make_one_shot_iterator()}


dataset = tf.data.Dataset.range(6).batch(2)
rows = make_iterators(dataset)["train"].get_next()
total = tf.py_func(add_up, [rows], tf.int64)
