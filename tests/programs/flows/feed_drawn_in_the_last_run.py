"""The run that meets the end of the data has drawn its fed value already."""
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
noise = tf.placeholder(tf.float32, [])
noisy = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).make_one_shot_iterator().get_next() + noise

with tf.Session() as sess:
    try:
        while True:
            print("%.3f" % sess.run(noisy, {noise: rng.normal()}))
    except tf.errors.OutOfRangeError:
        print("%.3f" % rng.normal())
