# bridged
"""The only op that the other module leaves in the graph is given a Python function."""

import tensorflow as tf
from pipeline import total

with tf.train.MonitoredTrainingSession() as sess:
    for _ in range(3):
        print(sess.run({"total": total})["total"])
