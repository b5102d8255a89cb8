import json

import tensorflow as tf


class History:
    def __init__(self):
        self.rows = []

    def add(self, **fields):
        self.rows.append(fields)

    def dump(self):
        return json.dumps(self.rows, sort_keys=True)


x = tf.data.Dataset.from_tensor_slices([[1.0, 2.0], [3.0, 5.0]]).make_one_shot_iterator().get_next()
loss = tf.losses.mean_squared_error(x, x * tf.Variable(0.5))
history = History()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for step in range(2):
        out = sess.run({'loss': loss})
        history.add(step=step, half=out['loss'] / 2, rounded=round(1 - out['loss'], 3))
print(history.dump())
