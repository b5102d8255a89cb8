"""A tensor that plain code looks at keeps its variable, which then holds a spec."""

import pytest
from flow.graphs import built, code_of
from passed import TAKE

from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.graph import Take
from migrate_tfdata.passes.outline import outline
from migrate_tfdata.passes.specs import keep_specs


def with_specs(folder, code):
    builder = built(folder, code)
    outline(builder)
    keep_specs(builder)
    return builder.graph


def test_a_tensor_that_is_only_run_keeps_no_spec(tmp_path):
    assert not with_specs(tmp_path, TAKE + "sess.run(x * 2)").specs


def test_a_shape_comes_from_the_spec_of_the_take(tmp_path):
    graph = with_specs(tmp_path, TAKE + "print(x.shape)")
    assert [code_of(step.node) for step in graph.specs if isinstance(step, Take)] == ["iterator.get_next()"]


def test_the_shape_of_a_result_comes_from_tracing_its_ops(tmp_path):
    (function,) = with_specs(tmp_path, TAKE + "y = tf.stack([x, x])\nprint(y.shape)").functions
    assert function.use.is_traced


def test_there_is_no_spec_without_a_dataset(tmp_path):
    code = """
        iterator = tf.data.Iterator.from_structure(tf.int64, [])
        x = iterator.get_next()
        print(x.shape)
        sess = tf.Session()
        sess.run(iterator.make_initializer(numbers))
        sess.run(x)
        """
    with pytest.raises(RefusalError, match="before there is a dataset to ask"):
        with_specs(tmp_path, code)
