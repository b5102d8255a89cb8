import numpy as np
import tensorflow as tf

np.save('levels.npy', np.array([[250, 9], [130, 4]], dtype=np.uint8))
def gen():
    for level, extra in np.load('levels.npy'):
        yield level + 10 * extra
item = tf.data.Dataset.from_generator(gen, tf.int32).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item), sess.run(item))
