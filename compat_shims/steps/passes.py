"""Taking the elements of an eager dataset, in any scope."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import tensorflow as tf

from compat_shims import internals, usage
from compat_shims.bridges.pipelines import Pipeline, new_iterator, start_iterator
from compat_shims.data.pipelines import flat_structure
from compat_shims.scopes.decorators import Scope
from compat_shims.scopes.switches import call_eagerly


def batches(dataset: Iterable[Any]) -> "Batches":
    """Start a pass over an eager dataset. Unlike `iter`, it works in graph scope and in a `with Model():`."""
    usage.record("batches", sys._getframe(1))
    if isinstance(dataset, tf.data.Dataset):
        position = Position(dataset.element_spec)
        position.start(Pipeline(dataset, ()).build([]))
        return Batches(position.take, dataset.element_spec)
    with Scope(graph_scope=False):
        elements = iter(dataset)

    def take() -> Any:
        with Scope(graph_scope=False):
            return next(elements)

    return Batches(take, getattr(dataset, "element_spec", None))


class Batches(Iterator[Any]):
    """An iterator over eager elements. Unlike a generator, it can go on after an element has raised."""

    def __init__(self, take: Callable[[], Any], element_spec: Any) -> None:
        self._take, self.element_spec = take, element_spec

    def __next__(self) -> Any:
        try:
            return self._take()
        except tf.errors.OutOfRangeError:
            raise StopIteration from None

    def get_next(self) -> Any:
        """Return the next element, or raise `OutOfRangeError` at the end."""
        try:
            return self._take()
        except StopIteration:
            raise tf.errors.OutOfRangeError(None, None, "End of sequence") from None


class Position:
    """A place in a pass over a dataset. Threads can share it, and it can start again."""

    def __init__(self, element_spec: Any) -> None:
        self.element_spec = element_spec
        self.dataset: tf.data.Dataset | None = None
        with Scope(graph_scope=False):
            self._resource = new_iterator(element_spec)
        self._get_next = functools.partial(
            tf.raw_ops.IteratorGetNext, iterator=self._resource, **flat_structure(element_spec)
        )
        self._pack = _packer(element_spec)

    def start(self, dataset: tf.data.Dataset) -> None:
        with Scope(graph_scope=False):
            start_iterator(self._resource, self.element_spec, dataset)
        self.dataset = dataset

    def take(self) -> Any:
        return call_eagerly(self._take)

    def _take(self) -> Any:
        return self._pack(self._get_next())


def _packer(spec: Any) -> Callable[[list[tf.Tensor]], Any]:
    """Return a function from an iterator op's outputs to the element. Common structures skip `tf.nest`."""
    if isinstance(spec, tf.TensorSpec):
        return lambda tensors: tensors[0]
    if type(spec) is tuple and all(isinstance(part, tf.TensorSpec) for part in spec):
        return tuple
    if type(spec) is dict and all(isinstance(part, tf.TensorSpec) for part in spec.values()):
        places = {key: sorted(spec).index(key) for key in spec}
        return lambda tensors: {key: tensors[place] for key, place in places.items()}
    return functools.partial(internals.element_from, spec)
