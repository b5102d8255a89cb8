"""Estimator, `tf.contrib.learn` and the example datasets."""

ADDED: dict[str, str] = {
    "contrib.learn.ModeKeys": ".legacy.mode_keys:LearnModeKeys",
    "estimator.ModeKeys": ".legacy.mode_keys:ModeKeys",
}

# What to use for the names that are still missing. The longest prefix of a name decides.
ADVICE = {
    "contrib.distribute": "Use tf.distribute.",
    "contrib.learn": "Train a Keras model, and read its data with tf.data.",
    "contrib.tpu": "Use tf.distribute.TPUStrategy.",
    "estimator": "Train a Keras model or write a loop; compat_shims.as_dataset(input_fn) gives the data.",
    "examples": "Use tf.keras.datasets or tensorflow_datasets.",
}
