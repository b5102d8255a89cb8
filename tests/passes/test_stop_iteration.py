"""A handler catches `StopIteration` only where that comes to the same."""

import pytest
from flow.graphs import code_of
from passed import looped_graph

GUARDED = """\
try:
    sess.run(loss)
    {then}
except tf.errors.OutOfRangeError as error:
    {handling}
"""


def test_a_plain_handler_changes(tmp_path):
    graph = looped_graph(tmp_path, GUARDED.format(then="", handling="print('done')"))
    assert [code_of(handler.type) for handler in graph.stop_handlers] == ["tf.errors.OutOfRangeError"]
    assert [(run.calls_next, run.end_is_caught) for run in graph.model_runs] == [(True, False)]


@pytest.mark.parametrize(
    ("then", "handling"),
    [
        pytest.param("", "print(error.message)", id="it reads the error"),
        pytest.param("", "raise", id="it raises the error again"),
        pytest.param("next(iter([]))", "pass", id="it would catch another end"),
    ],
)
def test_any_other_handler_stays(tmp_path, then, handling):
    graph = looped_graph(tmp_path, GUARDED.format(then=then, handling=handling))
    assert graph.stop_handlers == []
    assert [(run.calls_next, run.end_is_caught) for run in graph.model_runs] == [(False, True)]
