"""A queue becomes a dataset only if one reader gets all its elements."""

import pytest
from passed import native_graph

from migrate_tfdata.edits.refusal import RefusalError

QUEUE = """\
queue = tf.train.range_input_producer(6, shuffle=False)
x = queue.dequeue()
sess = tf.Session()
"""
START = "tf.train.start_queue_runners(sess)\n"


def test_a_queue_with_one_reader_becomes_a_stream(tmp_path):
    graph = native_graph(tmp_path, START + "sess.run(x)", start=QUEUE)
    assert [stream.is_queue for stream in graph.streams] == [True]


@pytest.mark.parametrize(
    ("ops", "fetches", "reason"),
    [
        ("y = queue.dequeue()\n", "[x, y]", "several ops race"),
        ("batch = tf.train.batch([x], 2)\n", "[x, batch]", "races with a queue runner"),
    ],
)
def test_readers_that_race_are_refused(tmp_path, ops, fetches, reason):
    with pytest.raises(RefusalError, match=reason):
        native_graph(tmp_path, f"{ops}{START}sess.run({fetches})", start=QUEUE)
