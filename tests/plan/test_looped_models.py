"""A session becomes a model also where no pipeline has to leave its graph."""

import pytest
from migrating import migrate_and_summarize

HAND_FED = """\
import tensorflow as tf

x = tf.placeholder(tf.float32, [])
weight = tf.Variable(1.0)
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(weight * x)
with tf.Session() as sess:
    sess.run(weight.initializer)
    for batch in [1.0, 2.0]:
        sess.run(train_op, {{x: {fed}}})
"""

TRAINING = """\
import tensorflow as tf

x = tf.data.Dataset.range(4).make_one_shot_iterator().get_next()
total = tf.Variable(0, dtype=tf.int64)
train_op = total.assign_add(x)
with tf.Session() as sess:
    sess.run(total.initializer)
    for _ in range(4):
        sess.run(train_op)
"""


@pytest.fixture
def script(tmp_path):
    return tmp_path / "main.py"


@pytest.mark.parametrize(("fed", "flows"), [("batch", ["looped"]), ("1.0", [])])
def test_a_model_is_looped_if_a_loop_feeds_it_changing_data(script, fed, flows):
    script.write_text(HAND_FED.format(fed=fed))
    assert migrate_and_summarize(script).flows == flows


def test_a_bridge_is_lifted_once_steps_are_allowed(script):
    script.write_text(TRAINING)
    assert migrate_and_summarize(script, "--ignore", "R314").flows == ["bridged"]
    assert "graph_iterator" in script.read_text()
    assert migrate_and_summarize(script).flows == ["looped"]
    assert "graph_iterator" not in script.read_text()


def test_without_the_rule_for_bridges_the_flow_stays_on_the_shim(script):
    script.write_text(TRAINING)
    summary = migrate_and_summarize(script, "--ignore", "R310")
    assert summary.flows == ["shimmed"]
    assert "it needs rule R310" in summary.findings[0]["message"]
