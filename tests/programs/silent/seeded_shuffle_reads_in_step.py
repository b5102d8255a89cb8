import tensorflow as tf

settings = {"scale": 1}


def numbers():
    for number in range(6):
        yield number * settings["scale"]


dataset = tf.data.Dataset.from_generator(numbers, tf.int64).shuffle(3, seed=1).repeat(2)
number = dataset.map(lambda n: n + 1).make_one_shot_iterator().get_next()

with tf.Session() as sess:
    for step in range(12):
        print(sess.run(number))
        settings["scale"] += 10
