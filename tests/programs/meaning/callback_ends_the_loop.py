"""A function in the pipeline sets the flag that the loop tests."""
import tensorflow as tf

done = False
calls = 0


def watch(number):
    global done, calls
    calls += 1
    done = bool(number >= 3)
    return number


dataset = tf.data.Dataset.range(10).map(lambda n: tf.py_func(watch, [n], tf.int64))
number = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    while not done:
        try:
            print(int(sess.run(number)), calls)
        except tf.errors.OutOfRangeError:
            done = True
print(calls)
