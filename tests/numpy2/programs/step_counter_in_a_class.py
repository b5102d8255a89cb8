import tensorflow as tf


class Trainer:
    def __init__(self, size):
        self.size = size
        self.step = tf.get_variable('step', [], tf.int32, tf.constant_initializer(9000000), trainable=False)

    def tokens(self):
        return self.step.eval() * self.size * 64


trainer = Trainer(32)
with tf.Session():
    tf.global_variables_initializer().run()
    print(trainer.tokens())
