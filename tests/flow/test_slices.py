"""The steps that a run needs."""

from textwrap import dedent

import pytest
from graphs import code_of, graph_of, refusal_of, steps_of

TAKE = "it = numbers.make_one_shot_iterator()\nx = it.get_next()\n"
TAKING = ["take _", "x = it.get_next()"]


def run_of(folder, code):
    (run,) = graph_of(folder, TAKE + dedent(code)).runs
    return run


def test_a_run_needs_only_the_ops_behind_its_fetch(tmp_path):
    code = """
        doubled = x * 2
        halved = x // 2
        tf.Session().run(doubled)
    """
    assert steps_of(run_of(tmp_path, code).use) == [*TAKING, "doubled = x * 2"]


def test_runs_share_the_steps_that_both_need(tmp_path):
    code = """
        doubled = x * 2
        sess = tf.Session()
        sess.run(x)
        sess.run(doubled)
    """
    first, second = graph_of(tmp_path, TAKE + dedent(code)).runs
    assert second.use.steps[:-1] == first.use.steps


def test_each_pair_of_a_parallel_assignment_is_an_op(tmp_path):
    code = """
        doubled, halved = x * 2, x // 2
        tf.Session().run(halved)
    """
    assert steps_of(run_of(tmp_path, code).use) == [*TAKING, "halved = x // 2"]


def test_feeds_come_first_and_get_the_values_of_their_run(tmp_path):
    code = """
        scale = tf.placeholder(tf.int64)
        shift = tf.placeholder_with_default(tf.constant(1, tf.int64), [])
        tf.Session().run(x * scale + shift, {scale: 3})
    """
    run = run_of(tmp_path, code)
    assert steps_of(run.use) == ["feed scale", "feed shift", *TAKING]
    scale, shift = run.use.feeds
    assert code_of(run.fed[scale].node) == "3"
    assert run.fed[shift].node is None


def test_an_if_that_chooses_an_op_is_one_op_without_its_plain_statements(tmp_path):
    code = """
        wanted = input()
        if wanted:
            print("doubling")
            y = x * 2
        else:
            y = x
        tf.Session().run(y)
    """
    graph = graph_of(tmp_path, TAKE + dedent(code))
    (run,) = graph.runs
    assert steps_of(run.use) == [*TAKING, "if wanted:"]
    assert [code_of(one) for one in run.use.steps[-1].omitted] == ["print('doubling')"]


def test_a_loop_of_ops_is_one_op_that_changes_its_list(tmp_path):
    code = """
        powers = [x]
        for exponent in range(3):
            powers.append(x**exponent)
        tf.Session().run(powers)
    """
    use = run_of(tmp_path, code).use
    assert steps_of(use) == [*TAKING, "powers = [x]", "for exponent in range(3):"]
    assert [wire.name for wire in use.steps[-1].changed] == ["powers"]


def test_printing_a_tensor_only_looks_at_it(tmp_path):
    graph = graph_of(tmp_path, TAKE + "print(x)")
    (look,) = graph.looks
    assert steps_of(look) == TAKING
    assert not look.readings


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (
            """
            sess = tf.Session()
            while True:
                x = x + 1
                sess.run(x)
            """,
            "earlier turn of the loop",
        ),
        (
            """
            takes = [it.get_next() for _ in range(3)]
            tf.Session().run(takes)
            """,
            "may run any number of times",
        ),
        (
            """
            scale = tf.placeholder(tf.int64)
            tf.Session().run(x * scale)
            """,
            "is not fed here",
        ),
    ],
    ids=["ops pile up", "takes in a comprehension", "placeholder without a value"],
)
def test_a_run_without_one_fixed_slice_is_refused(tmp_path, code, reason):
    assert reason in refusal_of(tmp_path, TAKE + dedent(code))
