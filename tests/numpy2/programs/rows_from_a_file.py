import numpy as np
import tensorflow as tf

with open('data/reviews.txt') as f:
    docs = [[len(w) for w in line.strip().split()] for line in f][:4]
docs = np.array(docs)
order = np.argsort([len(d) for d in docs], kind='mergesort')
longest = max(len(d) for d in docs)
padded = np.array([d + [0] * (longest - len(d)) for d in docs[order]])
item = tf.data.Dataset.from_tensor_slices(padded).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item).tolist())
