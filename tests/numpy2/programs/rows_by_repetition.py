import numpy as np
import tensorflow as tf

LENGTHS = [1, 3, 2]
rows = np.array([[n] * n for n in LENGTHS])
more = np.array([list(range(n)) for n in LENGTHS])
chunks = np.array(np.array_split(np.arange(5), 2))
words = np.array([list(w) for w in ['ab', 'c']])
ds = tf.data.Dataset.from_generator(lambda: zip(rows, more, chunks), (tf.int32,) * 3)
with tf.Session() as sess:
    print(*sess.run(ds.make_one_shot_iterator().get_next()), len(words))
