"""tf.estimator and its neighbours in contrib."""

import os

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
X = rng.uniform(-1, 1, (12, 2)).astype(np.float32)
Y = (X.sum(1) > 0).astype(np.int64)


def rounded(value):
    if isinstance(value, dict):
        return [(key, rounded(value[key])) for key in sorted(value)]
    array = np.asarray(value)
    return (array.astype(float).round(5) if array.dtype.kind == "f" else array).tolist()


def input_fn(mode, params=None):
    rows = tf.data.Dataset.from_tensor_slices(({"x": X, "id": np.arange(12)}, Y))
    if mode == tf.estimator.ModeKeys.TRAIN:
        rows = rows.shuffle(12, seed=1).repeat()
    return rows.batch(params["size"])


def serving_input_fn():
    inputs = {"x": tf.placeholder(tf.float32, [None, 2]), "id": tf.placeholder(tf.int64, [None])}
    return tf.estimator.export.ServingInputReceiver(inputs, inputs)


def model_fn(features, labels, mode, params):
    columns = [tf.contrib.layers.real_valued_column("x", 2)]
    logits = tf.layers.dense(
        tf.feature_column.input_layer(features, columns), 1, kernel_initializer=tf.ones_initializer()
    )
    optimizer = tf.contrib.estimator.clip_gradients_by_norm(tf.train.AdamOptimizer(0.1), 0.2)
    head = tf.contrib.estimator.binary_classification_head()
    return head.create_estimator_spec(features, mode, logits, labels, optimizer)


config = tf.estimator.RunConfig(save_checkpoints_steps=4)
model = tf.estimator.Estimator(model_fn, "model", config, {"size": 5})
result, (export,) = tf.estimator.train_and_evaluate(
    model,
    tf.estimator.TrainSpec(input_fn, max_steps=7),
    tf.estimator.EvalSpec(input_fn, exporters=tf.estimator.FinalExporter("last", serving_input_fn)),
)
print(rounded(result), model.get_variable_names(), sorted(os.listdir(export)))
served = tf.contrib.predictor.from_saved_model(export, "predict")
print(rounded(served({"x": X[:2]})))
forwarding = tf.contrib.estimator.forward_features(model, "id")
served = tf.contrib.predictor.from_estimator(forwarding, serving_input_fn, "predict")
print(rounded(served({"x": X[:2], "id": [7, 8]})))

warm = tf.estimator.Estimator(model_fn, params={"size": 12}, warm_start_from="model")
warm.train(input_fn, steps=1)
print(rounded(warm.get_variable_value("dense/kernel")))

network = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[2], kernel_initializer="ones")])
network.compile(tf.train.GradientDescentOptimizer(0.1), "mse")
model = tf.keras.estimator.model_to_estimator(network)
arrays = tf.estimator.inputs.numpy_input_fn(X, Y[:, None].astype(np.float32), batch_size=6, shuffle=False)
print(rounded(model.train(arrays).evaluate(arrays)), model.get_variable_names())

config = tf.estimator.RunConfig(train_distribute=tf.contrib.distribute.MirroredStrategy(num_gpus=0))
model = tf.estimator.Estimator(model_fn, config=config, params={"size": 4}).train(input_fn, steps=3)
print(rounded(model.get_variable_value("dense/kernel")))

head = tf.contrib.estimator.poisson_regression_head()
model = tf.estimator.LinearEstimator(head, [tf.feature_column.numeric_column("x", 2)])
model.train(lambda: input_fn("train", {"size": 4}), steps=5)
model = tf.contrib.estimator.add_metrics(model, lambda labels: {"most": tf.metrics.mean(labels)})
print(rounded(model.evaluate(lambda: input_fn("eval", {"size": 12}))))


def tpu_model_fn(features, labels, mode, params):
    weights = tf.get_variable("weights", initializer=[1.0, 2.0])
    loss = tf.losses.mean_squared_error(labels, tf.tensordot(features["x"], weights, 1))
    train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_global_step())
    return tf.contrib.tpu.TPUEstimatorSpec(mode, loss=loss, train_op=train_op)


def tpu_input_fn(mode, params):
    return input_fn(mode, {"size": params["batch_size"]})


config = tf.contrib.tpu.RunConfig(tf.contrib.tpu.TPUConfig(iterations_per_loop=2))
model = tf.contrib.tpu.TPUEstimator(tpu_model_fn, None, config, None, False, 4, 6)
experiment = tf.contrib.learn.Experiment(
    model, tpu_input_fn, tpu_input_fn, train_steps=3, train_steps_per_iteration=2
)
print(rounded(experiment.continuous_train_and_eval()[0]))
cluster = tf.train.ClusterSpec({"worker": ["first:1"]})
print(tf.contrib.cluster_resolver.SimpleClusterResolver(cluster).cluster_spec().as_dict())
