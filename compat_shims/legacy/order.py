"""Rewrite a dataset so that it yields its elements as 1.15.5 did."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.data import fused, pipelines
from compat_shims.legacy.seeds import counted_as
from compat_shims.scopes.state import outside_any_graph

# The count with which a stage does nothing. 1.15.5 removed such stages before it fused the others.
_IDLE_COUNTS = {"RepeatDataset": 1, "SkipDataset": 0, "TakeDataset": -1}


def with_fused_shuffles(dataset: tf.data.Dataset) -> Any:
    """Give each seeded `shuffle` that a `repeat` follows the order of the op that 1.15.5 fused them into."""
    variant = tf.data.experimental.to_variant(dataset)
    with counted_as(0):
        rewritten = _Fusion(dataset).rewrite(variant)
    return dataset if rewritten is variant else _dataset(rewritten, dataset.element_spec)


def repeated_eagerly(dataset: tf.data.Dataset, count: Any) -> tf.data.Dataset | None:
    """Return what 1.15.5 fused `dataset.repeat(count)` into, if anything. An eager dataset has no ops."""
    last = next(stage for stage in pipelines.stages(dataset) if not _is_idle_stage(stage))
    shuffle = pipelines.reshuffling(last)
    if (
        shuffle is None
        or not (shuffle.graph_seed or shuffle.op_seed)
        or (count is not None and int(count) == 1)
    ):
        return None
    with outside_any_graph():
        settings = fused.Settings.of(shuffle.buffer_size, count, shuffle.graph_seed, shuffle.op_seed)
        result = fused.shuffle_and_repeat(shuffle.source, settings, pipelines.is_replayable(shuffle.source))
    return pipelines.with_options_of(dataset, result)


def allows_fusion(dataset: tf.data.Dataset) -> bool:
    options = pipelines.options_of(dataset).experimental_optimization
    if options.shuffle_and_repeat_fusion is None:
        return options.apply_default_optimizations is not False
    return bool(options.shuffle_and_repeat_fusion)


def read_to_the_last_input(dataset: tf.data.Dataset) -> Any:
    """Make a dataset that samples from several inputs go on when one of them ends."""
    op = tf.data.experimental.to_variant(dataset).op
    if op.type != "DirectedInterleaveDataset":
        return dataset
    with counted_as(0):
        variant = _copy(op, op.inputs, stop_on_empty_dataset=tf.compat.v1.AttrValue(b=False))
    return _dataset(variant, dataset.element_spec)


class _Fusion:
    def __init__(self, dataset: tf.data.Dataset) -> None:
        self._stages = {tf.data.experimental.to_variant(one).op: one for one in pipelines.stages(dataset)}
        self._done: dict[tf.Operation, tf.Tensor] = {}

    def rewrite(self, tensor: tf.Tensor) -> tf.Tensor:
        op = tensor.op
        if tensor.dtype != tf.variant or "Dataset" not in op.type:
            return tensor
        if op not in self._done:
            shuffle = _shuffle_repeated_by(op)
            if shuffle is not None and _is_seeded(shuffle):
                self._done[op] = self._fuse(shuffle, op)
            else:
                inputs = [self.rewrite(source) for source in op.inputs]
                unchanged = all(new is old for new, old in zip(inputs, op.inputs, strict=True))
                self._done[op] = tensor if unchanged else _copy(op, inputs)
        return self._done[op]

    def _fuse(self, shuffle: tf.Operation, repeat: tf.Operation) -> Any:
        source, buffer_size, graph_seed, op_seed = shuffle.inputs[:4]
        stage = self._stages.get(source.op)
        is_replayable = stage is not None and pipelines.is_replayable(stage)
        shapes, dtypes = shuffle.get_attr("output_shapes"), shuffle.get_attr("output_types")
        # An unknown shape has sparse and ragged components moved by reference.
        specs = tuple(
            tf.TensorSpec(None if dtype == tf.variant else shape, dtype)
            for shape, dtype in zip(shapes, dtypes, strict=True)
        )
        known_count = tf.get_static_value(repeat.inputs[-1])

        def build(source: tf.Tensor, size: tf.Tensor, count: tf.Tensor, *seeds: tf.Tensor) -> tf.Tensor:
            settings = fused.Settings.of(size, count if known_count is None else known_count, *seeds)
            shuffled = fused.shuffle_and_repeat if repeat is shuffle else fused.shuffle_then_repeat
            elements = tf.data.experimental.from_variant(source, specs)
            return tf.data.experimental.to_variant(shuffled(elements, settings, is_replayable))

        inputs = [self.rewrite(source), buffer_size, repeat.inputs[-1], graph_seed, op_seed]
        # The helpers are TF2 code, which needs TF2's control flow and shapes.
        with outside_any_graph():
            signature = [tf.TensorSpec([], tensor.dtype) for tensor in inputs]
            function = tf.function(build, autograph=False).get_concrete_function(*signature)
        return function(*inputs)


def _shuffle_repeated_by(op: tf.Operation) -> Any:
    if op.type == "ShuffleAndRepeatDataset":
        return op
    if op.type != "RepeatDataset" or _is_idle_op(op):
        return None
    source = op.inputs[0].op
    while _is_idle_op(source):
        source = source.inputs[0].op
    return source if source.type == "ShuffleDataset" and source.get_attr("reshuffle_each_iteration") else None


def _is_idle_op(op: tf.Operation) -> bool:
    if op.type in _IDLE_COUNTS:
        return bool(tf.get_static_value(op.inputs[1]) == _IDLE_COUNTS[op.type])
    return bool(op.type == "OptionsDataset")


def _is_idle_stage(stage: Any) -> bool:
    kind = pipelines.kind_of(stage)
    return (
        pipelines.count_of(stage) == _IDLE_COUNTS[kind] if kind in _IDLE_COUNTS else kind == "OptionsDataset"
    )


def _is_seeded(shuffle: tf.Operation) -> bool:
    """Without any seed, the op seed is a plain constant."""
    return bool(shuffle.inputs[3].op.type == "SelectV2")


def _copy(op: tf.Operation, inputs: Sequence[tf.Tensor], **changed: Any) -> tf.Tensor:
    attributes = {**op.node_def.attr, **changed}
    with op.graph.control_dependencies(op.control_inputs):
        return op.graph.create_op(op.type, list(inputs), [tf.variant], attrs=attributes).outputs[0]


def _dataset(variant: tf.Tensor, element_spec: Any) -> Any:
    return internals.as_v1_dataset(tf.data.experimental.from_variant(variant, element_spec))
