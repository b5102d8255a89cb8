"""A `map` that calls its function on the thread that asks for the element."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims.data.pipelines import flat_specs, flat_structure


def map_inline(dataset: tf.data.Dataset, function: Callable[..., list[tf.Tensor]]) -> tf.data.Dataset:
    """Map from a tuple to a tuple of tensors. An `OutOfRangeError` in `function` ends the data.

    `Dataset.map` hands each call to a thread pool and waits, which takes longer than dozens of small ops do.
    """

    def with_state(*parts: Any) -> list[tf.Tensor]:
        # tf.data makes a map parallel unless its function has an op with state.
        tf.timestamp()
        return function(*parts)

    traced = tf.function(with_state, autograph=False).get_concrete_function(*dataset.element_spec)
    if tf.executing_eagerly():
        traced.add_to_graph()
    results = tuple(tf.TensorSpec(result.shape, result.dtype) for result in traced.outputs)
    variant = tf.raw_ops.MapDataset(
        input_dataset=tf.data.experimental.to_variant(dataset),
        other_arguments=traced.captured_inputs,
        f=traced,
        use_inter_op_parallelism=False,
        preserve_cardinality=False,
        **flat_structure(results),
    )
    # The `take` keeps tf.data from fusing the map with a later batch, which would read ahead in the pool.
    return tf.data.experimental.from_variant(variant, results).take(tf.int64.max)


def for_ever(tensors: Any) -> tf.data.Dataset:
    """Repeat tensors that the calling `flat_map` function made. `repeat` would make an iterator each time."""
    return tf.data.Dataset.range(tf.int64.max).map(
        tf.autograph.experimental.do_not_convert(lambda _: tensors)
    )


def as_tensors(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """Show each element as the tuple of tensors that it is kept in, with no static shapes."""
    return seen_as(
        dataset, tuple(tf.TensorSpec(None, spec.dtype) for spec in flat_specs(dataset.element_spec))
    )


def seen_as(dataset: tf.data.Dataset, element_spec: Any) -> tf.data.Dataset:
    """Give the same tensors another structure, or other static shapes."""
    return tf.data.experimental.from_variant(tf.data.experimental.to_variant(dataset), element_spec)


def box(*parts: tf.Tensor) -> tf.Tensor:
    """Return a scalar that refers to these tensors, whatever their types and shapes."""
    return tf.raw_ops.OptionalFromValue(components=parts)


def unbox(boxed: tf.Tensor, element_spec: Any) -> list[tf.Tensor]:
    return list(tf.raw_ops.OptionalGetValue(optional=boxed, **flat_structure(element_spec)))
