import tensorflow as tf


class Test(tf.test.TestCase):
    def runTest(self):
        one = tf.data.Dataset.range(5, 6).batch(1).make_one_shot_iterator().get_next()
        print(int(self.evaluate(one)))


Test().runTest()
