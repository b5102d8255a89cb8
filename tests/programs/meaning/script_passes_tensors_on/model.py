import tensorflow as tf


def weight():
    return tf.get_variable("weight", initializer=3)


def train(variable):
    number = tf.data.Dataset.range(3).make_one_shot_iterator().get_next()
    with tf.Session() as sess:
        sess.run(variable.initializer)
        print([int(value) for value in sess.run([number, variable])])
