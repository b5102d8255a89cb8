import tensorflow as tf


class BaseLoader:
    def __init__(self):
        self.iterator = self.build().make_initializable_iterator()
        self.element = self.iterator.get_next()

    def initialize(self, sess):
        sess.run(self.iterator.initializer)

    def get_input(self):
        return self.element


class RangeLoader(BaseLoader):
    def build(self):
        return tf.data.Dataset.range(5).batch(2)


loader = RangeLoader()
with tf.Session() as sess:
    loader.initialize(sess)
    while True:
        try:
            print(sess.run(loader.get_input()))
        except tf.errors.OutOfRangeError:
            break
