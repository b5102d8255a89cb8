"""A new iterator looks for the files again, but an initializer that is run again does not."""

import subprocess
import sys

import tensorflow as tf


def add_file(name):
    subprocess.check_call([sys.executable, "-c", "open({!r}, 'w').close()".format(name)])


add_file("0.part")
names = tf.data.Dataset.list_files("*.part", shuffle=False).batch(9)
iterator = names.make_initializable_iterator()
batch = iterator.get_next()
latest = tf.data.Dataset.list_files("*.part", shuffle=False).batch(9)

with tf.Session() as sess:
    for epoch in range(1, 4):
        sess.run(iterator.initializer)
        print(len(sess.run(batch)), len(sess.run(latest.make_one_shot_iterator().get_next())))
        add_file("{}.part".format(epoch))
