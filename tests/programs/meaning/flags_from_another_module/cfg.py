import tensorflow as tf

tf.app.flags.DEFINE_integer("n", 3, "")
FLAGS = tf.app.flags.FLAGS
