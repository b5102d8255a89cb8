import json

import tensorflow as tf


class Totals(tf.train.SessionRunHook):
    def __init__(self, tensor):
        self.tensor, self.total = tensor, 0

    def before_run(self, run_context):
        return tf.train.SessionRunArgs(self.tensor)

    def after_run(self, run_context, run_values):
        self.total += run_values.results

    def end(self, session):
        print(json.dumps(self.total))


value = tf.Variable(1.5) * 2
with tf.train.MonitoredSession(hooks=[Totals(value)]) as sess:
    sess.run(value)
    sess.run(value)
