import sched

import tensorflow as tf

offset = 100


def move_on():
    global offset
    offset += 100


number = tf.data.Dataset.range(3).make_one_shot_iterator().get_next()
shifted = number + offset
events = sched.scheduler()
with tf.Session() as sess:
    for _ in range(3):
        events.enter(0, 1, move_on)
        events.run()
        print(int(sess.run(shifted)), offset)
