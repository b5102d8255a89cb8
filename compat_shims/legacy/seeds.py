"""With a graph seed alone, 1.15.5 seeds an op with the number of ops built before it."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.scopes.switches import in_graph_scope

_surplus_ops: weakref.WeakKeyDictionary[tf.Graph, int] = weakref.WeakKeyDictionary()


def install() -> None:
    internals.choose_op_seeds(lambda graph: _count(graph) if in_graph_scope() else None)


@contextlib.contextmanager
def counted_as(op_count: int) -> Iterator[None]:
    """Keep later seeds as they were, where 1.15.5 built `op_count` ops for what the block does."""
    graph = tf.compat.v1.get_default_graph()
    before = _count(graph)
    yield
    _surplus_ops[graph] = internals.op_count(graph) - before - op_count


def random_uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = tf.float32,
    seed: int | None = None,
    name: str | None = None,
) -> tf.Tensor:
    """TensorFlow 2 builds fewer ops where `minval` is the integer 0, which would change the seeds."""
    if isinstance(minval, int) and tf.as_dtype(dtype).is_floating:
        minval = float(minval)
    return tf.random.uniform(shape, minval, maxval, dtype, seed, name)


def _count(graph: tf.Graph) -> int:
    return internals.op_count(graph) - _surplus_ops.get(graph, 0)
