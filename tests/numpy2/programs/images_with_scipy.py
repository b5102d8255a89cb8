import numpy as np
import tensorflow as tf
import scipy.misc
from scipy import misc
from scipy.misc import comb, imread

scipy.misc.imsave('ramp.png', np.arange(48.0).reshape(4, 4, 3))
image = imread('ramp.png')
small = misc.imresize(image, (2, 2), 'nearest')
item = tf.data.Dataset.from_tensors(small).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(item).tolist(), image[3, 3, 2] + 10, comb(4, 2), misc.factorial(3), scipy.pi > 3)
