
import tensorflow as tf


class Loader:
    def __init__(self):
        ids = tf.data.Dataset.range(10).batch(4).make_one_shot_iterator().get_next()
        self.ids, self.grid = ids, tf.reshape(ids, [2, 2])


def show(ids, grid):
    with tf.Session() as sess:
        for _ in range(3):
            print(sess.run(ids).tolist())


loader = Loader()
show(loader.ids, loader.grid)
