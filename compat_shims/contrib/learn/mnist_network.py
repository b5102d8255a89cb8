"""`tensorflow.examples.tutorials.mnist.mnist`, a network with two hidden layers. Use Keras in its place."""

import math

import tensorflow as tf

NUM_CLASSES = 10
IMAGE_SIZE = 28
IMAGE_PIXELS = IMAGE_SIZE**2

_v1 = tf.compat.v1


def inference(images: tf.Tensor, hidden1_units: int, hidden2_units: int) -> tf.Tensor:
    first = _layer("hidden1", images, IMAGE_PIXELS, hidden1_units, is_hidden=True)
    second = _layer("hidden2", first, hidden1_units, hidden2_units, is_hidden=True)
    return _layer("softmax_linear", second, hidden2_units, NUM_CLASSES, is_hidden=False)


def _layer(name: str, inputs: tf.Tensor, width: int, units: int, is_hidden: bool) -> tf.Tensor:
    with _v1.name_scope(name):
        weights = _v1.Variable(
            _v1.truncated_normal([width, units], stddev=1 / math.sqrt(width)), name="weights"
        )
        biases = _v1.Variable(tf.zeros([units]), name="biases")
        outputs = tf.matmul(inputs, weights) + biases
        return tf.nn.relu(outputs) if is_hidden else outputs


def loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return _v1.losses.sparse_softmax_cross_entropy(tf.cast(labels, tf.int64), logits)


def training(loss: tf.Tensor, learning_rate: float) -> tf.Operation:
    _v1.summary.scalar("loss", loss)
    step = _v1.Variable(0, name="global_step", trainable=False)
    return _v1.train.GradientDescentOptimizer(learning_rate).minimize(loss, step)


def evaluation(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """Count the right predictions."""
    return tf.reduce_sum(tf.cast(_v1.nn.in_top_k(logits, labels, 1), tf.int32))
