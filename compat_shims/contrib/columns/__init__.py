"""The feature columns of `tf.contrib.layers`. To do without them, use the preprocessing layers of Keras."""
