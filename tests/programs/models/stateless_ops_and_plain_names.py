# looped
import tensorflow as tf
from tensorflow.python.ops import control_flow_ops

settings = tf.contrib.training.HParams(batch_size=2, count=4)


def by_parity(number):
    branches = control_flow_ops.switch(number, tf.equal(number % 2, 1))
    return control_flow_ops.merge([branches[0] * 10, -branches[1]])[0]


def picture(number):
    filled = tf.reshape(tf.to_float(tf.range(4, dtype=tf.int64) + by_parity(number)), [2, 2, 1])
    return tf.contrib.image.translate(filled, [1, 0]), tf.contrib.slim.one_hot_encoding(number, 4)


dataset = tf.data.Dataset.range(settings.count).map(picture).batch(settings.batch_size)
pictures, labels = dataset.make_one_shot_iterator().get_next()
scale = tf.Variable(2.0)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        print([part.ravel().tolist() for part in sess.run([scale * pictures, labels])])
