"""Estimator, `tf.contrib.learn` and the example datasets."""

from compat_shims.provided.sources import ESTIMATOR_MODULES

ADDED: dict[str, str] = {
    "estimator": f"{ESTIMATOR_MODULES}.api._v1.estimator",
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
