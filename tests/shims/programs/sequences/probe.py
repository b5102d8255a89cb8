"""Build a small graph, give it fixed weights, and print its variables, its results and their gradients."""

import contextlib
import zlib

import numpy as np
import tensorflow as tf

nest = tf.nest
# Optimizing these graphs would take longer than running them.
CONFIG = tf.ConfigProto()
CONFIG.graph_options.rewrite_options.disable_meta_optimizer = True


def numbers(name, shape):
    return np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)


def source(name, *shape, known=1, dtype=tf.float32):
    """Return fixed inputs that get a gradient. Only the last `known` axes have a static size."""
    values = tf.constant(numbers(name, shape), dtype)
    tensor = tf.placeholder_with_default(values, [None] * (len(shape) - known) + list(shape[-known:]))
    tf.add_to_collection("sources", tensor)
    return tensor


def ints(values, dtype=tf.int32):
    return tf.placeholder_with_default(tf.constant(values, dtype), [None] * np.ndim(values))


def digest(value):
    value = np.asarray(value)
    if value.dtype.kind != "f":
        return str(value.astype(int).tolist()).replace(" ", "")
    mixed = np.sum(np.clip(value, -1e3, 1e3) * numbers("digest", value.shape))
    return "%s%.5f" % (list(value.shape), mixed)


@contextlib.contextmanager
def case(title, gradients=True):
    """Yield a list for the results."""
    results = []
    print("==", title)
    with tf.Graph().as_default():
        yield results
        tensors = [one.stack() if isinstance(one, tf.TensorArray) else one for one in nest.flatten(results)]
        variables = tf.global_variables()
        floats = [one for one in tensors if one.dtype.is_floating]
        slopes = []
        if gradients:
            waves = [
                tf.cast(tf.reduce_sum(tf.sin(one + index)), tf.float32) for index, one in enumerate(floats)
            ]
            slopes = tf.gradients(tf.add_n(waves), tf.trainable_variables() + tf.get_collection("sources"))
        with tf.Session(config=CONFIG) as sess:
            starts = sess.run([variable.initial_value for variable in variables])
            for variable, start in zip(variables, starts):
                # Random starting values depend on the graph, so only constant ones are shown.
                constant = " = %.4f" % start.flat[0] if start.min() == start.max() else ""
                print(variable.op.name, "%s%s" % (list(start.shape), constant))
            fixed = {
                one.initial_value: numbers(one.op.name, start.shape) for one, start in zip(variables, starts)
            }
            sess.run(tf.global_variables_initializer(), fixed)
            values, slopes = sess.run(
                [tensors, [tf.convert_to_tensor(0 if one is None else one) for one in slopes]]
            )
        print("results", *map(digest, values))
        if gradients:
            print("gradients", *map(digest, slopes))


def refused(title, build):
    """Print the kind of error that building and running something raises."""
    with tf.Graph().as_default(), tf.Session(config=CONFIG) as sess:
        try:
            result = build()
            sess.run(tf.global_variables_initializer())
            sess.run(result)
        except (ValueError, TypeError, tf.errors.OpError) as error:
            print("==", title, "raises", type(error).__name__)
        else:
            print("==", title, "passes")
