"""What a built dataset is made of.

TensorFlow tells that only through private members, and the data helpers read them nowhere else.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import tensorflow as tf

# The stages that yield the same whenever they are read, by the name that their class and their op share.
_REPLAYABLE_STAGE = re.compile(
    r"""(Batch|Concatenate|Csv|CSV|Filter|FixedLengthRecord|FlatMap|Interleave|Map|Options|PaddedBatch
    |Prefetch|Range|Repeat|Restructured|Shard|Skip|Take|TakeWhile|Tensor|TensorSlice|TextLine|TFRecord|Unbatch
    |Window|Zip)Dataset(V\d)?""",
    re.VERBOSE,
)
# TensorFlow marks these as stateful, but they only read a file, raise, or call functions, which are checked.
_HARMLESS_OPS = frozenset(["Assert", "Case", "If", "ReadFile", "StatefulPartitionedCall", "While"])


class Reshuffling(NamedTuple):
    source: tf.data.Dataset
    buffer_size: int
    graph_seed: int
    op_seed: int


def stages(dataset: tf.data.Dataset) -> Iterator[Any]:
    """Yield the last stage of `dataset` and all before it, without their TF1 wrappers."""
    pending, seen = [dataset], set()
    while pending:
        stage = pending.pop()
        while isinstance(stage, tf.compat.v1.data.Dataset) and hasattr(stage, "_dataset"):
            stage = stage._dataset
        if id(stage) not in seen:
            seen.add(id(stage))
            yield stage
            pending += stage._inputs()


def kind_of(stage: Any) -> str:
    return type(stage).__name__.lstrip("_")


def count_of(stage: Any) -> int:
    """Return the argument of an eager `repeat`, `skip` or `take`."""
    return int(stage._count)


def reshuffling(stage: Any) -> Reshuffling | None:
    """Return the arguments of an eager stage, if it is a shuffle that has a new order for each epoch."""
    if kind_of(stage) != "ShuffleDataset" or stage._reshuffle_each_iteration is False:
        return None
    return Reshuffling(stage._input_dataset, int(stage._buffer_size), int(stage._seed), int(stage._seed2))


def flat_specs(element_spec: Any) -> tuple[tf.TensorSpec, ...]:
    """Return the tensors that a dataset keeps an element in. A sparse or ragged part is one variant."""
    return tuple(flat for spec in tf.nest.flatten(element_spec) for flat in spec._flat_tensor_specs)


def flat_structure(element_spec: Any) -> dict[str, Any]:
    """Return the attributes by which dataset and iterator ops describe their elements."""
    specs = flat_specs(element_spec)
    return {"output_types": [spec.dtype for spec in specs], "output_shapes": [spec.shape for spec in specs]}


def options_of(dataset: tf.data.Dataset) -> tf.data.Options:
    """`Dataset.options` gives the same, but warns in a graph."""
    return next(stages(dataset))._options_attr


def with_options_of(inner: tf.data.Dataset, outer: tf.data.Dataset) -> tf.data.Dataset:
    """Give `outer` the options of a dataset that one of its functions reads, which tf.data would drop."""
    options = options_of(inner)
    return outer if options == tf.data.Options() else outer.with_options(options)


def is_replayable(dataset: tf.data.Dataset) -> bool:
    """Tell whether reading `dataset` surely changes nothing, and gives the same elements each time."""
    found = list(stages(dataset))
    # A later stage that reads on past an error could complete a cache, and a replay would lack that error.
    if kind_of(found[0]) == "CacheDataset" and tf.get_static_value(found[0]._filename) == b"":
        del found[0]
    keeps_order = options_of(dataset).deterministic is not False
    return all(
        (_REPLAYABLE_STAGE.fullmatch(kind_of(stage)) or (keeps_order and _is_ordered_parallel_map(stage)))
        and all(_is_pure(wrapper.function) for wrapper in stage._functions())
        for stage in found
    )


def _is_ordered_parallel_map(stage: Any) -> bool:
    return kind_of(stage) == "ParallelMapDataset" and stage._deterministic != "false"


def _is_pure(function: Any) -> bool:
    # A dataset that a function captures is out of sight, and so is the graph of a legacy function.
    is_visible = isinstance(function, tf.types.experimental.ConcreteFunction)
    if not is_visible or any(tensor.dtype == tf.variant for tensor in function.captured_inputs):
        return False
    definition = function.graph.as_graph_def()
    called = {inner.signature.name: inner.node_def for inner in definition.library.function}
    ops = {node.op for nodes in (definition.node, *called.values()) for node in nodes}
    return all(
        _REPLAYABLE_STAGE.fullmatch(op)
        if "Dataset" in op
        else not function.graph.op_def_for_type(op).is_stateful
        for op in ops - called.keys() - _HARMLESS_OPS
    )
