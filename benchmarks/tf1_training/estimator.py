"""A classifier of two dense layers behind an Estimator, which reads shuffled arrays."""

import numpy as np
import tensorflow as tf
from stopwatch import count

BATCH = 128


def input_fn():
    rng = np.random.RandomState(0)
    rows = rng.rand(4096, 256).astype(np.float32), rng.randint(0, 10, 4096)
    return tf.data.Dataset.from_tensor_slices(rows).shuffle(1000).repeat().batch(BATCH).prefetch(2)


def model_fn(features, labels, mode):
    logits = tf.layers.dense(tf.layers.dense(features, 512, tf.nn.relu), 10)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    train_op = tf.train.AdamOptimizer().minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)


class Count(tf.train.SessionRunHook):
    def after_run(self, run_context, run_values):
        count(BATCH)


tf.gfile.MakeDirs("model")
tf.gfile.DeleteRecursively("model")
tf.estimator.Estimator(model_fn, "model").train(input_fn, [Count()])
