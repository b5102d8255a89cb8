# shimmed
import tensorflow as tf

number = tf.string_to_number("many")
with tf.Session() as sess:
    try:
        print(sess.run(number))
    except tf.errors.InvalidArgumentError:
        print("not a number")
