# looped
"""Someone has already moved `scaling` to the TF2 API, so its `where` broadcasts over columns."""
import tensorflow as tf

import scaling

rows = tf.data.Dataset.range(12).map(tf.to_float).batch(2).batch(2).map(scaling.halve_first_column)
block = rows.make_one_shot_iterator().get_next()

total = tf.Variable(tf.zeros([2, 2]))
# This `where` is TF1's, and picks rows.
add = total.assign_add(tf.where([True, False], block, -block))

with tf.Session() as sess:
    total.initializer.run()
    for _ in range(3):
        print(sess.run(add).tolist())
