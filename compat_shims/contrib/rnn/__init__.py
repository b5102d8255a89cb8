"""`tf.contrib.rnn`. Variables have the names, shapes and gate order that TensorFlow 1.15 checkpoints hold."""
