"""The estimators of contrib.learn, with their feature columns, monitors, experiments and exports."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib import layers, learn
from tensorflow.contrib.learn.python.learn import learn_runner

rng = np.random.RandomState(0)
X = rng.uniform(-1, 1, (10, 3)).astype(np.float32)
Y = rng.randint(0, 3, 10)
TABLE = {
    "age": rng.uniform(0, 3, 10).astype(np.float32),
    "place": X[:, :2],
    "colour": rng.choice(["red", "blue", "green", ""], (10, 1)),
    "count": rng.randint(0, 9, (10, 2)),
    "weight": rng.uniform(0.5, 2, 10).astype(np.float32),
}


def rounded(value):
    if isinstance(value, dict):
        return [(key, rounded(value[key])) for key in sorted(value)]
    array = np.asarray(value)
    return (array.astype(float).round(5) if array.dtype.kind == "f" else array).tolist()


class SeededWeights(tf.train.SessionRunHook):
    def after_create_session(self, session, coord):
        for variable in tf.trainable_variables():
            seeded = np.random.RandomState(len(variable.name))
            variable.load(seeded.uniform(-0.5, 0.5, variable.shape.as_list()), session)


def table_input():
    features = {key: tf.constant(value) for key, value in TABLE.items()}
    places = [[row, 0] for row in range(10)] + [[9, 1]]
    features["word"] = tf.SparseTensor(places, ["w%d" % (index % 4) for index in range(11)], [10, 2])
    features["share"] = tf.SparseTensor(places, np.arange(1, 12, dtype=np.float32) / 4, [10, 2])
    return features, tf.constant(Y[:, None] % 2)


age = layers.real_valued_column("age", normalizer=lambda years: years - 1)
place = layers.bucketized_column(layers.real_valued_column("place", 2, default_value=1), [-0.3, 0.3, 0.3])
colour = layers.sparse_column_with_keys("colour", ["red", "blue"])
count = layers.sparse_column_with_integerized_feature("count", 4, combiner="sqrtn")
word = layers.sparse_column_with_hash_bucket("word", 5)
shared = layers.weighted_sparse_column(word, "share")
crossed = layers.crossed_column([word, place], 13)
wide = [age, place, colour, count, shared, crossed, layers.crossed_column([crossed, colour], 7, hash_key=5)]
deep = [layers.embedding_column(shared, 2), layers.one_hot_column(count), age, place]
deep += [layers.one_hot_column(layers.crossed_column([colour, count], 6)), layers.embedding_column(colour, 3)]
print(sorted(layers.create_feature_spec_for_parsing([age, place, shared]).items()))

model = learn.DNNLinearCombinedClassifier(
    weight_column_name="weight",
    linear_feature_columns=wide,
    dnn_feature_columns=deep,
    dnn_hidden_units=[3],
    gradient_clip_norm=0.5,
    fix_global_step_increment_bug=True,
)
model.fit(input_fn=table_input, steps=3, monitors=[SeededWeights()])
print(rounded(model.evaluate(input_fn=table_input, steps=1)))
print(rounded(list(model.predict_proba(input_fn=table_input))))
print(model.get_variable_names())

columns = learn.infer_real_valued_columns_from_input(X)
model = learn.DNNClassifier([4], columns, n_classes=3)
model.fit(X, Y, steps=5, batch_size=4, monitors=[SeededWeights()])
print(rounded(model.evaluate(X, Y, batch_size=4)), rounded(list(model.predict(X))))
print(model.get_variable_names(), rounded(learn.SKCompat(model).predict(X[:2])))

model = learn.LinearRegressor([layers.real_valued_column("x", 3)], optimizer="Adam")
rows = learn.io.numpy_input_fn({"x": X}, X.sum(1), batch_size=4, shuffle=False)
model.fit(input_fn=rows)
print(rounded(list(model.predict_scores(input_fn=rows))), model.get_variable_names())


def model_fn(features, labels, mode, params):
    logits = tf.layers.dense(features["x"], 3, kernel_initializer=tf.zeros_initializer())
    loss = train_op = None
    if labels is not None:
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        train_op = layers.optimize_loss(loss, tf.train.get_global_step(), params["rate"], "SGD")
    return {"class": tf.argmax(logits, 1), "has_labels": tf.fill([10], labels is not None)}, loss, train_op


class Steps(learn.monitors.EveryN):
    def every_n_step_begin(self, step):
        return ["dense/bias:0"]

    def every_n_step_end(self, step, outputs):
        print("monitor", list(outputs))


def experiment_fn(output_dir):
    def input_fn():
        return {"x": tf.constant(X)}, tf.constant(Y)

    config = learn.RunConfig(save_checkpoints_steps=2, keep_checkpoint_max=1)
    estimator = learn.Estimator(model_fn, output_dir, config, {"rate": 0.5})
    serving = learn.build_parsing_serving_input_fn({"x": tf.FixedLenFeature([3], tf.float32)})
    return learn.Experiment(
        estimator,
        input_fn,
        input_fn,
        {"accuracy": learn.MetricSpec(tf.metrics.accuracy, "class")},
        train_steps=4,
        eval_steps=1,
        train_monitors=[Steps(100)],
        export_strategies=learn.make_export_strategy(serving),
    )


result, (export,) = learn_runner.run(experiment_fn, "experiment")
print(rounded(result))
example = tf.train.Example()
example.features.feature["x"].float_list.value.extend(X[1])
served = tf.contrib.predictor.from_saved_model(export)
print(rounded(served({"examples": [example.SerializeToString()]})["class"]))
estimator = experiment_fn("experiment").estimator
print(rounded(next(estimator.predict({"x": X}))))
estimator.partial_fit({"x": X}, Y)
print(rounded(next(estimator.predict({"x": X}))))
try:
    learn.Estimator(model_fn, params={}).predict({"x": X})
except learn.NotFittedError:
    print("not fitted")
