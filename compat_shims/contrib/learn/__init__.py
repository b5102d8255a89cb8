"""`tf.contrib.learn`, and the MNIST tutorial that read its data through it."""
