"""Plumbing goes, and what it did besides building a graph stays."""

import pytest
from flow.graphs import code_of
from passed import native_graph

from migrate_tfdata.edits.refusal import RefusalError

INITIALIZE = "sess.run(tf.tables_initializer())"
MAKE_CONFIG = "def make_config():\n    print('configuring')\n"


def removed(folder, *lines):
    return set(map(code_of, native_graph(folder, "\n".join(lines)).removal.statements))


def test_a_branch_that_is_left_empty_goes(tmp_path):
    assert removed(tmp_path, "ready = True", "if ready:", f"    {INITIALIZE}") >= {"if ready:", INITIALIZE}


def test_a_branch_whose_test_has_effects_stays(tmp_path):
    statements = removed(tmp_path, "if input():", f"    {INITIALIZE}")
    assert INITIALIZE in statements
    assert "if input():" not in statements


@pytest.mark.parametrize(("work", "vanishes"), [("", True), ("print('ready')", False)])
def test_a_function_goes_with_its_calls_if_it_only_did_graph_work(tmp_path, work, vanishes):
    statements = removed(tmp_path, "def prepare(sess):", f"    {INITIALIZE}", f"    {work}", "prepare(sess)")
    assert ("def prepare(sess):" in statements) is vanishes
    assert ("prepare(sess)" in statements) is vanishes


def test_a_call_with_effects_outlives_the_session_that_it_configured(tmp_path):
    graph = native_graph(tmp_path, MAKE_CONFIG + "other = tf.Session(config=make_config())")
    assert list(map(code_of, graph.removal.kept_calls)) == ["make_config()"]


def test_such_a_call_cannot_be_lifted_out_of_a_condition(tmp_path):
    code = MAKE_CONFIG + "verbose = True\nother = tf.Session(config=make_config() if verbose else None)"
    with pytest.raises(RefusalError, match="stands inside graph code"):
        native_graph(tmp_path, code)
