import tensorflow as tf
from tensorflow.contrib import signal

nest = tf.contrib.framework.nest

dataset = tf.data.Dataset.range(3).map(lambda n: (n, tf.range(n, n + 4)))
dataset = dataset.map(lambda *parts: signal.frame(parts[1], 2, 2) if nest.is_sequence(parts) else parts)
frames = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(3):
        print(nest.flatten(sess.run(frames).tolist()))
