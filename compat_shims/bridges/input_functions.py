"""Old into new: an eager dataset over a TF1 input function."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import tensorflow as tf

from compat_shims import data, internals, usage
from compat_shims.data.tracing import element_of
from compat_shims.scopes.decorators import Scope

_v1 = tf.compat.v1


def as_dataset(input_fn: Callable[..., Any], *args: Any, **kwargs: Any) -> tf.data.Dataset:
    """Return an eager dataset of what `input_fn(*args, **kwargs)` yields in a graph of its own.

    `input_fn` is called once, and returns a dataset, an iterator or tensors. Each pass has a new session,
    with variables, tables and iterators initialized and queue runners started.

    Call `input_fn` itself once it returns a dataset and needs no graph.
    """
    usage.record("as_dataset", sys._getframe(1))
    with Scope(graph_scope=False):
        with Scope(graph_scope=True), tf.Graph().as_default() as graph:
            graph.seed = internals.eager_seed()
            source = _Source(input_fn(*args, **kwargs))
        flat = tf.data.Dataset.from_generator(source.values, output_signature=source.flat_specs)
        return data.without_read_ahead(flat.map(source.element))


class _Source:
    def __init__(self, result: Any) -> None:
        self._graph = _v1.get_default_graph()
        if isinstance(result, tf.data.Dataset):
            result = _v1.data.make_initializable_iterator(result)
        is_iterator = isinstance(result, _v1.data.Iterator)
        self._element = _without_lists(result.get_next() if is_iterator else result)
        parts = tf.nest.flatten(self._element, expand_composites=True)
        self._tensors = [part for part in parts if part is not None]
        if not self._tensors or not all(map(tf.is_symbolic_tensor, self._tensors)):
            raise TypeError(f"input_fn must return a dataset, an iterator or tensors, not {result!r}")
        self.flat_specs = tuple(tf.TensorSpec(part.shape, part.dtype) for part in self._tensors)
        self._setup = [
            [_v1.global_variables_initializer(), _v1.local_variables_initializer()],
            _v1.tables_initializer(),
            _sole_iterator_initializers(self._graph),
        ]

    def values(self) -> Iterator[tuple[Any, ...]]:
        session, coordinator = _v1.Session(graph=self._graph), tf.train.Coordinator()
        try:
            for step in self._setup:
                session.run(step)
            for runner in self._graph.get_collection(_v1.GraphKeys.QUEUE_RUNNERS):
                runner.create_threads(session, coordinator, daemon=True, start=True)
            while True:
                yield tuple(session.run(self._tensors))
        except tf.errors.OutOfRangeError:
            pass
        finally:
            coordinator.request_stop()
            try:
                # An error in a queue runner looks like the end of the data until this raises it.
                coordinator.join()
            finally:
                session.close()

    def element(self, *values: tf.Tensor) -> Any:
        return element_of(self._element, values)


def _without_lists(value: Any) -> Any:
    """`tf.train.batch` returns lists, which a dataset would stack into one tensor."""
    if isinstance(value, dict):
        return {key: _without_lists(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = map(_without_lists, value)
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return value


def _sole_iterator_initializers(graph: tf.Graph) -> list[tf.Operation]:
    """An iterator with several initializers leaves the choice to the program."""
    initializers = [op for op in graph.get_operations() if op.type == "MakeIterator"]
    counts = Counter(op.inputs[1].op for op in initializers)
    return [op for op in initializers if counts[op.inputs[1].op] == 1]
