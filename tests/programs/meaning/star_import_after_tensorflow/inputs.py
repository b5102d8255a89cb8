import tensorflow as tf


def next_number():
    return tf.data.Dataset.range(1, 4).make_one_shot_iterator().get_next()
