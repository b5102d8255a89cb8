import numpy as np
import tensorflow as tf


def total(array):
    return np.int64(array.sum())


def build():
    batch = tf.data.Dataset.range(6).batch(2).make_one_shot_iterator().get_next()
    doubled = batch + batch
    summed = tf.py_func(total, [batch], tf.int64)
    return {"batch": batch, "doubled": doubled, "summed": summed}


ops = build()
print(ops["doubled"].dtype.name)
with tf.Session() as sess:
    for _ in range(3):
        summed, batch = sess.run([ops["summed"], ops["batch"]])
        print(summed, batch.tolist())
