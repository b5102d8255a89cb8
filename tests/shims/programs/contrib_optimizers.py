"""Each optimizer of contrib.opt, on dense and sparse gradients and both kinds of variable."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib import opt

START = np.float32([[1, -2], [0.5, 3], [-1, 0.25]])
SGD = tf.train.GradientDescentOptimizer
OPTIMIZERS = {
    "AdamW": lambda _: opt.AdamWOptimizer(0.05, 0.1),
    "MomentumW": lambda _: opt.MomentumWOptimizer(0.05, 0.1, 0.9, use_nesterov=True),
    "AdagradW": lambda _: opt.extend_with_decoupled_weight_decay(tf.train.AdagradOptimizer)(
        0.1, learning_rate=0.1
    ),
    "LazyAdam": lambda _: opt.LazyAdamOptimizer(0.1),
    "Nadam": lambda _: opt.NadamOptimizer(0.1),
    "AdaMax": lambda _: opt.AdaMaxOptimizer(0.1),
    "LARS": lambda _: opt.LARSOptimizer(0.1, weight_decay=0.1, eeta=0.5, use_nesterov=True),
    "Clipping": lambda both: opt.VariableClippingOptimizer(SGD(0.1), {one: [1] for one in both}, 1.0),
    "Average": lambda _: opt.MovingAverageOptimizer(SGD(0.1), 0.5),
}


def show(label, values):
    print(label, *("%.3f" % number for number in np.ravel(values)))


for name, make in OPTIMIZERS.items():
    for use_resource in (False, True):
        with tf.Graph().as_default(), tf.Session() as sess:
            both = [
                tf.get_variable(kind, initializer=START, use_resource=use_resource) for kind in ("w", "e")
            ]
            rows = tf.placeholder(tf.int32, [None])
            # The gradients do not depend on the variables, which 1.15 decays while it computes them.
            slope = np.float32([0.7, -2]) * tf.to_float(tf.reduce_sum(rows) * 3 - 2)
            loss = tf.reduce_sum(both[0] * slope) + tf.reduce_sum(tf.gather(both[1], rows) * slope)
            optimizer = make(both)
            step = optimizer.minimize(loss, tf.train.create_global_step())
            sess.run(tf.global_variables_initializer())
            for picked in ([0, 0, 1], [2], [0]):
                sess.run(step, {rows: picked})
            show(name, sess.run(both))
            print(*sorted(variable.op.name for variable in tf.global_variables()))
            if name == "Average":
                show(
                    "saved", tf.train.load_variable(optimizer.swapping_saver().save(sess, "saved/model"), "w")
                )

with tf.Graph().as_default(), tf.Session() as sess:
    a, b = tf.Variable(1.0), tf.Variable(1.0)
    optimizer = opt.MomentumWOptimizer(0.5, 0.0, 0.0)
    only_a = optimizer.apply_gradients([(tf.zeros([]), a), (tf.zeros([]), b)], decay_var_list=[a])
    everything = optimizer.minimize(a + b, decay_var_list=[a])
    sess.run(tf.global_variables_initializer())
    for step in (only_a, everything):
        sess.run(step)
        show("decay", sess.run([a, b]))

with tf.Graph().as_default(), tf.Session() as sess:
    point, unused = tf.Variable([7.0, 7.0]), tf.Variable([[2.0]])
    target = tf.placeholder(tf.float32, [2])
    loss = tf.reduce_sum((point - target) ** 2)
    for options in (
        {"options": {"maxiter": 50}},
        {"var_to_bounds": {point: ([2, -1], np.inf)}},
        {"equalities": [point[1] - 1], "inequalities": [point[0] - 3], "method": "SLSQP"},
    ):
        sess.run(tf.global_variables_initializer())
        losses = []
        interface = opt.ScipyOptimizerInterface(loss, **options)
        interface.minimize(sess, {target: [1, -3]}, [loss], loss_callback=losses.append)
        show("scipy", [*sess.run(point), sess.run(unused)[0, 0], losses[0]])
