import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
audio = rng.randint(-30000, 30000, size=6).astype('int16')
noise = rng.randint(100, 255, 3, dtype=np.uint8)
def energy():
    for sample, n in zip(audio, noise):
        yield sample ** 2, abs(sample) * 4, n * 3
item = tf.data.Dataset.from_generator(energy, (tf.int64,) * 3).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(*sess.run(item))
