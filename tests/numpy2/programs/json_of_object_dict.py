import tensorflow as tf
from json import dumps


class Result(object):
    pass
m = tf.reduce_mean(tf.data.Dataset.from_tensors([1.0, 2.0]).make_one_shot_iterator().get_next())
r = Result()
with tf.Session() as sess:
    r.error = 1 - m.eval()
print(dumps(vars(r)))
