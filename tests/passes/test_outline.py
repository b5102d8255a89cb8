"""Ops move to their only use, or become a function where they stand."""

from flow.graphs import built, steps_of
from passed import TAKE

from migrate_tfdata.passes.outline import outline


def outlined(folder, *lines):
    builder = built(folder, TAKE + "\n".join(lines))
    outline(builder)
    return builder.graph


def bodies(graph):
    return [steps_of(function.use) for function in graph.functions]


def test_an_op_with_one_use_moves_there(tmp_path):
    graph = outlined(tmp_path, "y = x * 2", "for _ in range(2):", "    print(sess.run(y))")
    assert bodies(graph) == []
    assert steps_of(graph.runs[0].use)[-1] == "y = x * 2"


def test_ops_that_two_runs_need_are_written_once(tmp_path):
    graph = outlined(tmp_path, "y = x * 2", "z = y + 1", "sess.run(z)", "sess.run(z)")
    assert bodies(graph) == [["y = x * 2", "z = y + 1"]]
    assert [steps_of(run.use)[-1] for run in graph.runs] == ["call z <- x", "call z <- x"]
    assert not graph.functions[0].use.is_traced


def test_no_run_computes_more_than_it_did(tmp_path):
    graph = outlined(tmp_path, "y = x * 2", "z = y + 1", "sess.run(y)", "sess.run(z)", "sess.run(z)")
    assert bodies(graph) == [["y = x * 2"], ["z = y + 1"]]
    assert steps_of(graph.runs[0].use)[-1] == "call y <- x"
    assert steps_of(graph.runs[1].use)[-2:] == ["call y <- x", "call z <- y"]


def test_many_ops_stay_outside_the_loop_that_runs_them(tmp_path):
    ops = ["a = x + 1", "b = a + 1", "c = b + 1", "d = c + 1"]
    graph = outlined(tmp_path, *ops, "for _ in range(2):", "    print(sess.run(d))")
    assert bodies(graph) == [ops]


def test_an_op_whose_operand_changes_is_traced_where_it_stands(tmp_path):
    graph = outlined(tmp_path, "scale = 2", "y = x * scale", "scale = 3", "sess.run(y)")
    assert bodies(graph) == [["y = x * scale"]]
    assert graph.functions[0].use.is_traced
