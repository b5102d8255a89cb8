"""`traced` and `fed`, which give native code the binding and the feeds of a graph."""

import gc

import numpy as np
import pytest
import tensorflow as tf

from compat_shims import graph
from compat_shims.data import fed, traced

ROWS = tf.TensorSpec([None, 2], tf.float32)


def test_function_is_traced_once_where_it_is_defined():
    factor, shapes = 2, []

    @traced(ROWS)
    def scale(rows):
        shapes.append(rows.shape.as_list())
        return [rows * factor, {"count": 1, "nothing": None}]

    factor = 3
    results = [scale(rows) for rows in ([[1, 2]], tf.ones([3, 2]), tf.ones([1, 2], tf.int32))]

    assert shapes == [[None, 2]]
    assert [result[0].numpy().sum() for result in results] == [6, 12, 4]
    assert type(results[0]) is list
    assert scale.output_spec == [ROWS, {"count": tf.TensorSpec([], tf.int32), "nothing": None}]
    for wrong in [1, 2], tf.ones([1, 3]):
        with pytest.raises(ValueError, match="Cannot feed value of shape"):
            scale(wrong)


def test_function_takes_elements_of_any_structure_also_in_a_map():
    def parts(n):
        return {"sparse": tf.SparseTensor([[0]], [n], [2]), "ragged": tf.ragged.range([n, 1])}, None

    dataset = tf.data.Dataset.range(2, 4).map(parts)

    @traced(dataset.element_spec, tf.TensorSpec([], tf.int64))
    def total(element, offset):
        features, _ = element
        return tf.sparse.reduce_sum(features["sparse"]) + tf.reduce_sum(features["ragged"]) + offset

    assert [int(total(element, 10.5)) for element in dataset] == [13, 16]
    assert [int(n) for n in dataset.map(lambda *element: total(element, 10))] == [13, 16]


def test_seeded_op_has_one_stream():
    draw = traced()(lambda: tf.random.uniform([], 0, 1000, tf.int32, seed=3))

    assert len({int(draw()) for _ in range(4)}) == 4


def test_graph_scope_does_not_reach_them():
    with graph():
        width = traced(ROWS)(lambda rows: rows * int(isinstance(rows.shape[1], int)))
        assert width([[1, 2]]).numpy().tolist() == [[1, 2]]
        assert fed("a", tf.string, []).numpy() == b"a"


def test_fed_converts_as_a_placeholder_did():
    assert fed([300, -1], tf.uint8).numpy().tolist() == [44, 255]
    assert fed(np.array([1.9]), tf.int32, [None]).numpy().tolist() == [1]
    with pytest.raises(TypeError, match="does not fit"):
        fed(300, tf.uint8)
    with pytest.raises(ValueError, match=r"shape \(1,\)"):
        fed([1], tf.int32, [])


@pytest.mark.parametrize("in_map", [False, True])
def test_only_the_ops_that_the_results_need_are_run(in_map):
    calls = []

    def note(name):
        return tf.numpy_function(lambda: calls.append(name) or True, [], tf.bool)

    @traced(tf.TensorSpec([], tf.int64))
    def halved(n):
        note("unused")
        tf.debugging.assert_negative(n)
        with tf.control_dependencies([note("awaited")]):
            half = tf.cond(n > 0, lambda: n // 2, lambda: n)
        return half, tf.group(note("returned"))

    dataset = tf.data.Dataset.range(8, 9)
    results = list(dataset.map(halved) if in_map else map(halved, dataset))

    assert results == [(4, None)]
    assert sorted(calls) == ["awaited", "returned"]


def test_a_returned_dataset_keeps_its_python_functions():
    def make_batches():
        dataset = tf.data.Dataset.from_generator(lambda: range(4), tf.int64, [])

        @traced(tf.TensorSpec([], tf.int64))
        def batched(size):
            return dataset.batch(size)

        return batched(2)

    batches = make_batches()
    gc.collect()
    assert [batch.numpy().tolist() for batch in batches] == [[0, 1], [2, 3]]
