import collections

import tensorflow as tf


class Meter:
    def __init__(self):
        self.total = 0.0

    def update(self, value, count=1):
        self.total += value * count


value = tf.data.Dataset.from_tensor_slices([16777216.0, 1.0, 1.0]).make_one_shot_iterator().get_next()
scaled = value * tf.Variable(1.0)
meter, sums, plain = Meter(), collections.defaultdict(float), 0
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        got = sess.run(scaled)
        meter.update(got)
        sums['all'] += got
        plain = plain + got
print(int(meter.total), int(sums['all']), int(plain))
