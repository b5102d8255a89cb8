import numpy as np
import tensorflow as tf

words = []
for line in ('x y', 'z'):
    words.append(line.split(' '))
words = np.asarray(words)
ranges = np.array([np.arange(n) for n in (1, 3)])
def both():
    for one, other in zip(words, ranges):
        yield len(one), other
item = tf.data.Dataset.from_generator(both, (tf.int32, tf.int32)).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(2):
        print(*sess.run(item))
