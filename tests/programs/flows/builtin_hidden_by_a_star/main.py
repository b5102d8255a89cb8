import tensorflow as tf
from reader import *
from viewer import show

with tf.Session() as sess:
    print(sess.run(next).tolist())
    print(sess.run(next).tolist())
    show(sess)
