"""An Estimator from a module on the shim, in the hands of eager code."""

import functools
import inspect
import json

import pytest
import tensorflow as tf

from compat_shims import graph, tf1

MODEL = """
    import compat_shims.v1 as tf

    def input_fn(params=None):
        return tf.data.Dataset.range(6).shuffle(6, seed=1).repeat(2).batch(params["size"])

    def model_fn(features, labels, mode, params):
        assert features.shape[0].value is None
        return tf.estimator.EstimatorSpec(mode, predictions=features)

    def make(folder):
        return tf.estimator.Estimator(model_fn, folder, params={"size": 4})
"""


def test_eager_code_stays_eager_while_it_takes_predictions_in_the_order_of_1_15(load, tmp_path):
    old = load(MODEL)
    rows = [(int(row), tf.executing_eagerly()) for row in old.make(tmp_path).predict(old.input_fn)]
    assert rows == [(row, True) for row in (3, 5, 0, 4, 1, 2, 0, 4, 5, 3, 1, 2)]


def test_a_scope_shows_the_parameters_that_the_function_showed():
    def plain(features, mode="train", *, params=None): ...

    @functools.wraps(plain)
    def decorated(*args, **kwargs): ...

    for function in (plain, decorated, lambda: None):
        assert inspect.getfullargspec(graph()(function)) == inspect.getfullargspec(function)
        assert inspect.signature(graph()(function)) == inspect.signature(function)


def test_deprecation_warnings_are_silent_in_graph_scope_alone(caplog):
    deprecated = tf1.python.util.deprecation.deprecated(None, "Use another.", warn_once=False)(lambda: None)
    graph()(deprecated)()
    assert "Use another." not in caplog.text
    deprecated()
    assert "Use another." in caplog.text


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: tf1.estimator.RunConfig(train_distribute=tf1.distribute.OneDeviceStrategy("/cpu:0")),
            "coordinator",
        ),
        (lambda: tf1.contrib.learn.RunConfig(), "one machine"),
    ],
)
def test_what_cannot_run_on_a_cluster_says_so(monkeypatch, make, message):
    cluster = {"chief": ["localhost:1"], "worker": ["localhost:2"]}
    monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": cluster, "task": {"type": "chief", "index": 0}}))
    with pytest.raises(NotImplementedError, match=message):
        make()


def test_an_unsupported_argument_raises():
    columns = [tf1.contrib.layers.real_valued_column("x")]
    with pytest.raises(NotImplementedError, match="enable_centered_bias"):
        tf1.contrib.learn.LinearClassifier(columns, enable_centered_bias=True)
    with pytest.raises(TypeError, match="embedding_lr_multipliers"):
        tf1.contrib.learn.DNNLinearCombinedClassifier(
            linear_feature_columns=columns, embedding_lr_multipliers={}
        )


def test_a_pandas_input_function_takes_columns_of_text():
    pandas = pytest.importorskip("pandas")
    input_fn = tf1.estimator.inputs.pandas_input_fn(pandas.DataFrame({"word": ["a", "b"]}), shuffle=False)
    with graph(), tf1.Graph().as_default():
        features = input_fn()
        assert tf1.contrib.learn.infer(None, features)["word"].tolist() == [b"a", b"b"]


def test_the_network_of_the_mnist_tutorial_learns(load):
    old = load("""
        import compat_shims.v1 as tf
        from compat_shims.v1.examples.tutorials.mnist import mnist

        tf.set_random_seed(0)
        logits, labels = mnist.inference(tf.eye(3, mnist.IMAGE_PIXELS), 16, 16), tf.constant([4, 2, 9])
        train_op = mnist.training(mnist.loss(logits, labels), learning_rate=0.5)
        NAMES = [variable.op.name for variable in tf.global_variables()]
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
            for _ in range(200):
                sess.run(train_op)
            RIGHT = sess.run(mnist.evaluation(logits, labels))
    """)
    layers = ("hidden1", "hidden2", "softmax_linear")
    assert [
        *(f"{layer}/{name}" for layer in layers for name in ("weights", "biases")),
        "global_step",
    ] == old.NAMES
    assert old.RIGHT == 3
