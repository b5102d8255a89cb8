import json

import tensorflow as tf

x = tf.data.Dataset.from_tensor_slices([1.0, 3.0]).make_one_shot_iterator().get_next()
loss = x * tf.Variable(1.0)
smooth = None
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        l = sess.run(loss)
        smooth = l if smooth is None else 0.5 * smooth + 0.5 * l
print(json.dumps(smooth))
