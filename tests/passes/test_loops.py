"""Which loops become `for` loops over their data, and how those end."""

import pytest
from flow.graphs import code_of
from passed import native_graph

from migrate_tfdata.flow.graph import Ending

DRAINING = """\
{before}
while {condition}:
    {first}
    try:
        value = sess.run(x)
    except tf.errors.OutOfRangeError:
        {ending}
    {last}
{after}
"""
RESTARTABLE = (
    "iterator = numbers.make_initializable_iterator()\nx = iterator.get_next()\nsess = tf.Session()\n"
)


def draining(**parts):
    usual = {"before": "", "condition": "True", "first": "", "ending": "break", "last": "print(value)"}
    return DRAINING.format_map(usual | {"after": ""} | parts)


def test_a_draining_loop_starts_its_own_pass(tmp_path):
    (loop,) = native_graph(tmp_path, draining()).loops
    assert loop.ending is Ending.HANDLED
    assert not loop.can_break
    assert [start.is_folded for start in loop.starts] == [True]


def test_a_pass_that_goes_on_after_the_loop_keeps_its_iterator(tmp_path):
    (loop,) = native_graph(tmp_path, draining(before="sess.run(x)")).loops
    assert loop.starts == []


def test_a_flag_that_only_the_handler_sets_goes(tmp_path):
    code = draining(before="done = False", condition="not done", ending="done = True", last="")
    (loop,) = native_graph(tmp_path, code).loops
    assert code_of(loop.flag) == "done = True"
    assert loop.condition == []


@pytest.mark.parametrize(("after", "repeated"), [("print(turns)", ["turns += 1"]), ("", [])])
def test_what_stood_before_the_take_is_repeated_if_that_shows(tmp_path, after, repeated):
    (loop,) = native_graph(tmp_path, draining(before="turns = 0", first="turns += 1", after=after)).loops
    assert list(map(code_of, loop.repeated)) == repeated


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param({"first": "print('taking')"}, id="an effect before the take"),
        pytest.param({"last": "sess.run(iterator.initializer)"}, id="a new start in the body"),
        pytest.param({"before": "n = 0", "condition": "n < 3", "last": "continue"}, id="a skipped condition"),
    ],
)
def test_a_loop_that_would_do_something_else_stays(tmp_path, parts):
    code = "sess.run(iterator.initializer)\n" + draining(**parts)
    assert native_graph(tmp_path, code, start=RESTARTABLE).loops == []


def test_a_handler_that_restarts_makes_epochs(tmp_path):
    code = draining(before="sess.run(iterator.initializer)", ending="sess.run(iterator.initializer)", last="")
    (loop,) = native_graph(tmp_path, code, start=RESTARTABLE).loops
    assert loop.ending is Ending.NEXT_EPOCH


def test_a_counted_loop_over_endless_data_takes_its_count(tmp_path):
    start = "x = numbers.repeat().make_one_shot_iterator().get_next()\nsess = tf.Session()\n"
    (loop,) = native_graph(tmp_path, "for _ in range(9):\n    print(sess.run(x))", start).loops
    assert (loop.ending, loop.can_take, loop.has_counter) == (Ending.NEVER, True, False)


def test_a_counted_loop_that_may_fail_at_the_end_stays(tmp_path):
    assert native_graph(tmp_path, "for _ in range(9):\n    print(sess.run(x))").loops == []


@pytest.mark.parametrize(("code", "peeks"), [("sess.run(x)", [1]), ("sess.run(x)\nsess.run(x)", [0, 0])])
def test_a_single_take_needs_no_iterator(tmp_path, code, peeks):
    assert [len(run.peeks) for run in native_graph(tmp_path, code).runs] == peeks
