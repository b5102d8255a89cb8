"""A pipeline takes all that it is built from out of the graph, and may share none of that."""

import pytest
from flow.graphs import code_of
from passed import pipelines_of

from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.passes.eager_code import EagerCode
from migrate_tfdata.passes.order import rewritten
from migrate_tfdata.passes.sharing import shared_with_graph

PROGRAM = """\
def make_offset():
    return tf.constant(1, tf.int64)
offset = make_offset()
scale = tf.constant(2, tf.int64)
shifted = numbers.map(lambda n: n + offset)
x = shifted.make_one_shot_iterator().get_next()
total = tf.Variable(0, dtype=tf.int64).assign_add(x * {factor})
tf.Session().run(total)
"""


def eager_code(folder, factor):
    selection = pipelines_of(folder, PROGRAM.format(factor=factor))
    code = EagerCode(selection)
    code.add_graph(rewritten(selection, Readers(selection.facts.trace)).graph)
    return code


def test_only_what_the_pipeline_is_built_from_runs_eagerly(tmp_path):
    assert {code_of(node) for _, node in eager_code(tmp_path, "scale").eager} == {
        "numbers = tf.data.Dataset.range(4)",
        "offset = make_offset()",
        "shifted = numbers.map(lambda n: n + offset)",
    }


@pytest.mark.parametrize(
    ("factor", "reasons"),
    [
        ("scale", []),
        ("offset", ["the graph uses this part of the pipeline too"]),
        ("make_offset()", ["the graph calls this function too"]),
    ],
)
def test_what_the_graph_shares_with_it(tmp_path, factor, reasons):
    code = eager_code(tmp_path, factor)
    conflicts = shared_with_graph(code.selection.facts.trace, [code])
    assert [(refusal.reason, users) for refusal, users in conflicts] == [(one, [code]) for one in reasons]
