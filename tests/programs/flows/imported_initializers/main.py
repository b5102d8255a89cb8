import tensorflow as tf
from reader import batch, init_op, validation_init_op

with tf.Session() as sess:
    sess.run(init_op)
    for step in range(3):
        print(sess.run(batch).tolist())
    sess.run(validation_init_op)
    print(sess.run(batch).tolist())
