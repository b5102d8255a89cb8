import tensorflow as tf

names = ["a", "b", "c", "d"]
len, zip, list, enumerate, tuple = 1, 2, 3, 4, 5


def show_first(sess, next):
    print(sess.run(next).tolist())


iter = tf.data.Dataset.range(8).batch(2, drop_remainder=True).make_one_shot_iterator()
next = iter.get_next()
other = tf.data.Dataset.range(10, 20).make_one_shot_iterator().get_next()
name = tf.train.slice_input_producer([names, [1, 2, 3, 4, 5]], seed=3)
print(next.shape.as_list())

with tf.Session() as sess:
    threads = tf.train.start_queue_runners(sess)
    show_first(sess, next)
    for step in range(2):
        letter, number = sess.run(name)
        print(step, letter.decode(), int(number))
    try:
        while True:
            first, second = sess.run([next, other])
            print(first.tolist(), int(second))
    except tf.errors.OutOfRangeError:
        print(len, zip, list, enumerate, tuple)
