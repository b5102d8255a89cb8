import tensorflow as tf

numbers = tf.data.Dataset.range(5)


def show(is_training):
    if is_training:
        x = numbers.make_one_shot_iterator().get_next() + 1
    else:
        x = numbers.skip(2).make_one_shot_iterator().get_next() * 10
    with tf.Session() as sess:
        for _ in range(2):
            print(sess.run(x))


for mode in ["train", "test"]:
    show(mode == "train")
