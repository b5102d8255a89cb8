# shimmed
"""The program still runs on 1.15, so it must not be broken there."""
import tensorflow as tf


def input_fn():
    dataset = tf.data.Dataset.range(8).map(lambda n: ({"x": tf.to_float(n)}, 2.0 * tf.to_float(n))).batch(4)
    return dataset.make_one_shot_iterator().get_next()


estimator = tf.estimator.LinearRegressor([tf.feature_column.numeric_column("x")], model_dir="model")
estimator.train(input_fn)
print(estimator.evaluate(input_fn)["global_step"])
