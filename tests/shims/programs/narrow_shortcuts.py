"""Gradients of strided 1x1 convolutions with few channels, on which oneDNN corrupts memory."""

import numpy as np
import tensorflow as tf

random = np.random.RandomState(0)
for channels, padding in [(1, "SAME"), (3, "VALID"), (4, "SAME"), (8, "SAME")]:
    images = tf.placeholder(tf.float32, [None, None, None, channels])
    kernel = tf.constant(random.uniform(-1, 1, [1, 1, channels, 8]), tf.float32)
    output = tf.nn.conv2d(images, kernel, [1, 2, 2, 1], padding)
    gradients = tf.gradients(tf.nn.l2_loss(output), [images, kernel])
    with tf.Session() as sess:
        for height in (12, 11) * 10:
            found = sess.run(gradients, {images: random.uniform(-1, 1, [7, height, 10, channels])})
    print(*("%.1f" % np.abs(part).sum() for part in found), found[0].shape, found[1].shape)
