"""Which runs of a model become steps, where those are made, and who gives them their batches."""

import pytest
from flow.graphs import code_of
from passed import looped_graph

from migrate_tfdata.edits.refusal import RefusalError

EPOCHS = """\
for epoch in range(2):
    {each_epoch}
    for _ in range(2):
        sess.run(train_op)
"""
SUMMARIES = """\
tf.summary.scalar("loss", loss)
merged = tf.summary.merge_all()
for _ in range(2):
    sess.run(merged)
"""


def test_the_loop_gives_a_step_its_batches(tmp_path):
    graph = looped_graph(tmp_path, EPOCHS.format(each_epoch=""))
    (run,) = graph.model_runs
    assert [reading.stream for reading in run.readings] == graph.streams
    assert list(map(code_of, graph.model_inputs)) == ["iterator.get_next()"]
    assert not graph.feeders


def test_with_a_feeder_the_step_finds_its_own(tmp_path):
    graph = looped_graph(tmp_path, EPOCHS.format(each_epoch=""), has_feeders=True)
    (run,) = graph.model_runs
    assert run.takes and not run.readings
    assert list(map(code_of, graph.feeders)) == ["numbers.make_one_shot_iterator()"]


@pytest.mark.parametrize(
    ("each_epoch", "place"),
    [("", "for epoch in range(2):"), ("train_op = tf.group(train_op)", "for _ in range(2):")],
)
def test_a_step_is_made_outside_the_loops_that_leave_its_fetches_alone(tmp_path, each_epoch, place):
    (run,) = looped_graph(tmp_path, EPOCHS.format(each_epoch=each_epoch)).model_runs
    assert code_of(run.step_at) == place


def test_a_single_run_gets_its_batch_without_a_step(tmp_path):
    (run,) = looped_graph(tmp_path, "sess.run(loss)").model_runs
    assert run.readings and run.step_at is None


def test_a_run_that_takes_nothing_stays_a_run(tmp_path):
    assert looped_graph(tmp_path, "for _ in range(2):\n    sess.run(weight)").model_runs == []


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(SUMMARIES, id="a collection may hold a take"),
        pytest.param("sess.run(loss, {x: 3})", id="a feed replaces the take"),
    ],
)
def test_a_take_that_cannot_be_proved_needs_a_feeder(tmp_path, code):
    with pytest.raises(RefusalError, match="cannot be proved"):
        looped_graph(tmp_path, code)
    assert looped_graph(tmp_path, code, has_feeders=True).feeders
