"""The graph took the first scale, although the generator goes on to change it."""
import tensorflow as tf

scale = 1


def numbers():
    global scale
    for number in range(4):
        scale += 10
        yield number


number = tf.data.Dataset.from_generator(numbers, tf.int32, []).make_one_shot_iterator().get_next()
scaled = number * scale
with tf.Session() as sess:
    for _ in range(4):
        print(int(sess.run(scaled)))
