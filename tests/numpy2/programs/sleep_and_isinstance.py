import datetime
import time

import tensorflow as tf

wait = tf.data.Dataset.from_tensors(0.25).make_one_shot_iterator().get_next()
with tf.Session() as sess:
    seconds = sess.run(wait)
time.sleep(seconds / 1000)
print(datetime.timedelta(seconds=seconds * 8), isinstance(seconds + 1, float))
