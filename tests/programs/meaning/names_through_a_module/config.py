import tensorflow as tf

tf.flags.DEFINE_integer("n", 3, "")
FLAGS = tf.flags.FLAGS
to_text = tf.as_string
