"""Write the checkpoints in tests/shims/checkpoints on real TensorFlow 1.15.5.

Run it with a Python 3.7 that has that version. Each program trains for a while, saves, and trains on.
The losses after the save go into recorded.json, and tests/shims/test_checkpoints.py must reach them too.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf
from record_references import require_reference_version

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "shims" / "checkpoints"
STEPS_BEFORE = 7
STEPS_AFTER = 6


def network(x):
    return tf.layers.dense(tf.layers.dense(x, 4, tf.tanh), 1)


def plain(make_optimizer, x, y):
    loss = tf.losses.mean_squared_error(y, network(x))
    step = tf.train.get_or_create_global_step()
    return loss, [make_optimizer().minimize(loss, step)]


def decayed(rate):
    return tf.train.exponential_decay(rate, tf.train.get_global_step(), 5, 0.5)


def unnamed_counter(x, y):
    step = tf.Variable(0)
    loss = tf.losses.mean_squared_error(y, network(x))
    rate = tf.train.exponential_decay(0.1, step, 5, 0.5)
    return loss, [tf.train.GradientDescentOptimizer(rate).minimize(loss, step)]


def no_counter(x, y):
    loss = tf.losses.mean_squared_error(y, network(x))
    return loss, [tf.train.AdamOptimizer(0.05, beta1=0.5).minimize(loss)]


def slim_with_batch_norm(x, y):
    slim = tf.contrib.slim
    with tf.variable_scope("net"):
        hidden = slim.conv2d(tf.reshape(x, [-1, 3, 1, 1]), 2, [2, 1], normalizer_fn=None, scope="conv")
        hidden = slim.batch_norm(slim.flatten(hidden), decay=0.8, scale=True, fused=False, scope="norm")
        loss = tf.losses.mean_squared_error(y, slim.fully_connected(hidden, 1, None, scope="out"))
    with tf.variable_scope("train"), tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        train_op = tf.train.AdamOptimizer(0.05).minimize(loss, tf.train.get_or_create_global_step())
    statistics = [tf.reduce_sum(each) for each in tf.global_variables() if "moving" in each.name]
    return loss, [train_op], tf.add_n(statistics)


def partitioned(x, y):
    with tf.variable_scope("", partitioner=tf.fixed_size_partitioner(2)):
        w = tf.get_variable("w", [3, 1])
    loss = tf.losses.mean_squared_error(y, tf.matmul(x, w))
    return loss, [tf.train.AdamOptimizer(0.05).minimize(loss)]


def two_players(x, y):
    """The second Adam takes two steps for each of the first."""
    with tf.variable_scope("first"):
        hidden = tf.layers.dense(x, 3, tf.tanh)
    with tf.variable_scope("second"):
        loss = tf.reduce_mean(tf.square(y - tf.layers.dense(hidden, 3)))
    first, second = [
        tf.train.AdamOptimizer(0.05).minimize(loss, var_list=tf.trainable_variables(scope))
        for scope in ("first", "second")
    ]
    return loss, [first, second, second]


def two_losses(x, y):
    """Two Adams train the same variables."""
    prediction = network(x)
    loss = tf.losses.mean_squared_error(y, prediction)
    penalty = tf.reduce_mean(tf.abs(prediction))
    return loss, [tf.train.AdamOptimizer(0.05).minimize(loss), tf.train.AdamOptimizer(0.01).minimize(penalty)]


def lstm(x, y):
    cells = [tf.nn.rnn_cell.BasicLSTMCell(2), tf.nn.rnn_cell.LSTMCell(1)]
    _, states = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell(cells), x[:, :, None], dtype=tf.float32)
    loss = tf.losses.mean_squared_error(y, states[-1].h)
    return loss, [tf.train.AdamOptimizer(0.05).minimize(loss)]


OPTIMIZERS = {
    "sgd": lambda: tf.train.GradientDescentOptimizer(decayed(0.1)),
    "momentum": lambda: tf.train.MomentumOptimizer(0.05, 0.9),
    "nesterov": lambda: tf.train.MomentumOptimizer(0.05, 0.9, use_nesterov=True),
    "adam": lambda: tf.train.AdamOptimizer(decayed(0.1)),
    "adagrad": lambda: tf.train.AdagradOptimizer(0.1),
    "rmsprop": lambda: tf.train.RMSPropOptimizer(0.05),
    "centered": lambda: tf.train.RMSPropOptimizer(decayed(0.05), momentum=0.5, centered=True),
    "adadelta": lambda: tf.train.AdadeltaOptimizer(1.0, epsilon=1e-3),
    "ftrl": lambda: tf.train.FtrlOptimizer(0.1),
}
PROGRAMS = {name: partial(plain, make) for name, make in OPTIMIZERS.items()}
for each in unnamed_counter, no_counter, slim_with_batch_norm, partitioned, two_players, two_losses, lstm:
    PROGRAMS[each.__name__] = each


def record(name, batches):
    tf.reset_default_graph()
    tf.set_random_seed(1)
    x, y = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 1])
    loss, train_ops, *last = PROGRAMS[name](x, y)
    saver = tf.train.Saver()
    with tf.Session() as session:

        def train(steps):
            losses = []
            for step in range(steps):
                feed = dict(zip([x, y], batches[step % len(batches)]))  # noqa: B905 (Python 3.7)
                losses.append(float(session.run(loss, feed)))
                for train_op in train_ops:
                    session.run(train_op, feed)
            return losses

        session.run(tf.global_variables_initializer())
        train(STEPS_BEFORE)
        saver.save(session, str(FOLDER / name), write_meta_graph=False, write_state=False)
        return train(STEPS_AFTER) + [float(value) for value in session.run(last)]


def main():
    require_reference_version()
    FOLDER.mkdir(exist_ok=True)
    random = np.random.RandomState(0)
    batches = [[random.randn(5, size).round(2).tolist() for size in (3, 1)] for _ in range(STEPS_AFTER)]
    recorded = {"batches": batches, **{name: record(name, batches) for name in PROGRAMS}}
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in recorded.items()]
    (FOLDER / "recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
