import tensorflow as tf

numbers = tf.data.Dataset.range(4).make_one_shot_iterator().get_next()
sess = tf.Session()

__all__ = ["numbers", "sess", "SIZE"]
SIZE = 4
