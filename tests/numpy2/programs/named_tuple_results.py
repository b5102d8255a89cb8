import collections
import json

import tensorflow as tf

Ops = collections.namedtuple('Ops', 'size mean')
def build():
    b = tf.data.Dataset.range(100000).batch(100000).make_one_shot_iterator().get_next()
    return Ops(tf.size(b), tf.reduce_mean(tf.to_float(b[:3])))
def main(_):
    with tf.Session() as sess:
        out = sess.run(build())
    print(out.size * 100000, json.dumps(out.mean * 2))
if __name__ == '__main__':
    tf.app.run()
