import json

import numpy as np
import tensorflow as tf

batch = tf.data.Dataset.from_tensor_slices([[1.0, 2.0], [3.0, 6.0]]).batch(2).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    data = sess.run(batch)
stats = dict(zip('ab', [data.std() ** 2, np.abs(data).max() - 1]))
stats['c'] = [v / 2 for v in data[0]]
stats['d'] = np.exp(data[0, 0] / 2)
stats['e'] = np.percentile(data, 50)
print(json.dumps(stats, sort_keys=True))
