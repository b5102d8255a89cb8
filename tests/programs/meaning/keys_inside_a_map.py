# shimmed
import tensorflow as tf


def total(first, second):
    weights = {tensor: weight for tensor, weight in zip([first, second], [1, 100])}
    return first * weights[first] + second * weights[second]


dataset = tf.data.Dataset.range(3).map(lambda n: (n, n + 1)).map(total)
number = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print([int(sess.run(number)) for _ in range(3)])
