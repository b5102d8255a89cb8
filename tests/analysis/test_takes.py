"""Which iterators a run of a model may advance, and which it surely does."""

import pytest
from tracing import certain_takes, may_read_any_input, possible_takes, trace_of

MODEL = """\
w = tf.Variable(1.0)
loss = tf.losses.mean_squared_error(a, tf.layers.dense(a, 1))
optimizer = tf.train.AdamOptimizer()
"""


def trace_run(folder, code):
    """The code's last line is what is run."""
    *before, fetch = code.split("\n")
    return trace_of(folder, MODEL + "\n".join([*before, f"sess.run({fetch})"]))


@pytest.mark.parametrize(
    ("code", "possible", "certain"),
    [
        ("loss", "a", "a"),
        ("optimizer.minimize(loss)", "a", "a"),
        ("optimizer.apply_gradients(optimizer.compute_gradients(loss))", "a", "a"),
        ("tf.layers.Dense(2)(b)", "b", "b"),
        ("tf.nn.rnn_cell.GRUCell(2)(a, b)", "ab", "ab"),
        ("tf.summary.scalar('loss', loss)", "a", "a"),
        ("w.assign(b)", "b", "b"),
        ("tf.metrics.mean(a)[0]", "", ""),
        ("tf.metrics.mean(a)[1]", "a", "a"),
        ("tf.train.ExponentialMovingAverage(0.9).average(loss)", "", ""),
        ("tf.contrib.seq2seq.TrainingHelper(a, b)", "ab", ""),
        ("tf.shape(a)", "a", ""),
        ("tf.zeros_like(a) + b", "ab", "b"),
        ("tf.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES)", "", ""),
        ("fetches = [a]\nif input(): fetches.append(b)\nfetches", "ab", "a"),
        ("fetches = {'a': a}\nif input(): fetches['b'] = b\ndict(fetches)", "ab", "a"),
        ("fetches = {'a': a}\nif input(): fetches.update(b=b)\nfetches", "ab", "a"),
        ("fetches = {'a': a, 'b': b}\nif input(): del fetches['b']\nfetches", "ab", "a"),
        ("{key: value for key, value in {'a': a, 'b': b}.items() if input()}", "ab", ""),
        ("with tf.control_dependencies([a]): op = tf.no_op()\nop", "a", "a"),
        ("with tf.control_dependencies([a]): op = w + b\nop", "ab", "ab"),
        ("with tf.control_dependencies([b]): op = optimizer.minimize(loss)\nop", "ab", "ab"),
        ("with tf.control_dependencies([a]): op = tf.cast(b, tf.int64)\nop", "ab", "b"),
        ("with tf.control_dependencies([a]): op = tf.Variable(0)\nop", "", ""),
        ("with tf.control_dependencies([a]), tf.control_dependencies(None): op = -b\nop", "b", "b"),
        ("with tf.control_dependencies([a]): pass\n-b", "b", "b"),
    ],
)
def test_takes_of_a_run(tmp_path, code, possible, certain):
    trace = trace_run(tmp_path, code)
    assert (possible_takes(trace), certain_takes(trace)) == (possible, certain)
    assert not may_read_any_input(trace)


@pytest.mark.parametrize(
    "code",
    [
        "tf.summary.merge_all()",
        "tf.losses.get_total_loss()",
        "tf.get_collection(tf.GraphKeys.UPDATE_OPS)",
        "tf.get_collection('losses')",
        "tf.get_default_graph().get_tensor_by_name('loss:0')",
        "sess.graph.get_operation_by_name('train')",
        "tf.Variable(a)\ntf.global_variables_initializer()",
        "tf.variables_initializer([tf.Variable(a)])",
        "tf.reduce_sum(tf.keras.layers.Dense(2)(a))",
        "tf.make_template('net', lambda: a)()",
    ],
)
def test_results_that_hide_their_inputs(tmp_path, code):
    trace = trace_run(tmp_path, code)
    assert may_read_any_input(trace)
    assert not certain_takes(trace)


@pytest.mark.parametrize(
    ("beside", "takes"),
    [("", "a"), ("model.fit()", ""), ("model.fit(); tf.Variable(0)", "a")],
)
def test_unknown_code_may_build_on_an_element_unless_keras_does_the_runs(tmp_path, beside, takes):
    trace = trace_of(tmp_path, f"from library import model\n{beside}\nsess.run(model(a))")
    assert possible_takes(trace) == takes


def test_a_bridged_iterator_may_take(tmp_path):
    code = "from compat_shims import graph_iterator\nx, y = graph_iterator(data).get_next()\nsess.run(x + 1)"
    assert may_read_any_input(trace_of(tmp_path, code))
