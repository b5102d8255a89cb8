import tensorflow as tf
import numpy
from numpy import int as whole, lib
from numpy.core.fromnumeric import product
import scipy as sp

data = numpy.array([1, 2], dtype=numpy.float)
item = tf.data.Dataset.from_tensors(lib.pad(data, 1, 'edge')).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    v = sess.run(item)
print(whole(product(v)), sp.mean(v), numpy.row_stack([v]).shape, v.astype('float_').dtype, numpy.zeros(1, 'Int32').dtype)
