import json

import numpy as np
import tensorflow as tf

rows = np.array(json.loads('[[1, 2], [3], [4, 5, 6]]'))
ds = tf.data.Dataset.from_generator(lambda: rows, tf.int32, [None]).padded_batch(3, [None])
with tf.Session() as sess:
    print(sess.run(ds.make_one_shot_iterator().get_next()).tolist())
