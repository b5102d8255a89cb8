import tensorflow as tf
from reader import *

with tf.Session() as sess:
    print(sess.run(next).tolist())
    print(sess.run(next).tolist())
    print(next.shape.as_list(), sess.run(next).tolist())
