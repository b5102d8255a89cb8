import json

import tensorflow as tf

acc, update = tf.metrics.accuracy(tf.constant([1, 0, 1, 1]), tf.constant([1, 1, 1, 1]))
with tf.Session() as sess:
    sess.run(tf.local_variables_initializer())
    sess.run(update)
    values = sess.run({'acc': acc})
print(json.dumps({k: v * 100.0 for k, v in values.items()}))
