import numpy as np
import tensorflow as tf

ids = np.array([70000, 90000]).astype(np.int32)

def hashed():
    for i in range(len(ids)):
        yield ids[i] * 1000003 % 97

item = tf.data.Dataset.from_generator(hashed, tf.int64).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item), sess.run(item))
