# shimmed

import tensorflow as tf


def numbers_from(start):
    return tf.data.Dataset.range(start, start + 5).make_one_shot_iterator().get_next()


number = numbers_from(0)


def switch():
    global number
    number = numbers_from(100)


hooks = {2: switch}
with tf.Session() as sess:
    for step in range(5):
        hooks.get(step, lambda: None)()
        print(int(sess.run(number)))
