import tensorflow as tf


def centre(x):
    result = tf.to_float(x) - 0.5
    return result


class Reader:
    def __init__(self):
        self.next = tf.data.Dataset.range(6).map(centre).batch(3).make_one_shot_iterator().get_next()
        self.result = tf.reduce_sum(tf.cast(self.next, tf.float32))


reader = Reader()
with tf.Session() as sess:
    for _ in range(2):
        values = sess.run(reader.result)
        print(values)
