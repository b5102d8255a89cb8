# shimmed
import tensorflow as tf


def build():
    number = tf.data.Dataset.range(8).repeat().make_one_shot_iterator().get_next()
    return {"number": number, "noisy": tf.cast(number, tf.float32) + tf.random_uniform([], seed=5)}


ops = build()
with tf.Session() as sess:
    for step in range(3):
        print(float(sess.run(ops["noisy"])), int(sess.run(ops["number"])))
