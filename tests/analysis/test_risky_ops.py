"""Each tensor knows the ops behind it that must not run needlessly."""

import ast

import pytest
from tracing import fetched, trace_of

from migrate_tfdata.analysis.values import risks_of


def risks(folder, code):
    found = risks_of(fetched(trace_of(folder, code)))
    return {ast.unparse(risk.node): risk.needs_whole_batches for risk in found}


@pytest.mark.parametrize(
    ("op", "needs_whole_batches"),
    [
        ("tf.gather([1, 2], a)", False),
        ("a // b", False),
        ("tf.split(a, 2)", False),
        ("tf.py_func(show, [a], [tf.int64])", False),
        ("tf.reshape(a, [2, 2])", True),
        ("a + tf.constant([1, 2])", True),
    ],
)
def test_a_risk_stays_with_all_that_is_built_on_it(tmp_path, op, needs_whole_batches):
    code = f"def show(x):\n    print(x)\ndef build():\n    return {op}\nsess.run(tf.abs(build()[0]))"
    assert risks(tmp_path, code) == {op: needs_whole_batches}


@pytest.mark.parametrize(
    "value",
    [
        "tf.cond(risky > 0, lambda: b, lambda: -b)",
        "tf.cond(b > 0, lambda: risky, lambda: b)",
        "tf.case([(b > 0, lambda: a // b)], lambda: b)",
        "tf.while_loop(lambda i: i < risky, lambda i: i + 1, [0])",
        "tf.map_fn(lambda row: row + 1, risky)",
    ],
)
def test_control_flow_carries_risks(tmp_path, value):
    assert risks(tmp_path, f"risky = a // b\nsess.run({value})") == {"a // b": False}


@pytest.mark.parametrize(
    "value",
    [
        "a // 2",
        "a + tf.random_uniform([])",
        "tf.gather([1, 2], 0)",
        "tf.gather(tf.Variable([1, 2]), a)",
        "tf.data.Dataset.range(2).map(lambda x: tf.gather([1], x)).make_one_shot_iterator().get_next()",
    ],
)
def test_no_risk(tmp_path, value):
    assert risks(tmp_path, f"sess.run({value})") == {}
