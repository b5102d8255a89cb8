"""New into old: a TF1 iterator over an eager dataset."""

import contextlib
import itertools
import sys
import weakref
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from compat_shims import usage
from compat_shims.bridges.pipelines import (
    Pipeline,
    Structure,
    as_session_errors,
    check_structure,
    is_structure,
    new_iterator,
    read_source,
    start_iterator,
)
from compat_shims.bridges.resources import own_resource, resource_under, unbox
from compat_shims.scopes.decorators import Scope

_keys = itertools.count(1)
_iterators: "weakref.WeakValueDictionary[int, GraphIterator]" = weakref.WeakValueDictionary()


def graph_iterator(source: Any, *arguments: Any, handle: Any = None, element_spec: Any = None) -> Any:
    """Return a `tf.compat.v1.data.Iterator` in the default graph that reads eager data.

    - `graph_iterator(dataset)` starts by itself in each session, and `initializer` starts another pass.
    - `graph_iterator(build, *tensors)` calls `build` with the eager values of the tensors at each start.
      With no tensors it starts by itself. `element_spec` saves the extra call that finds the structure.
    - `graph_iterator(element_spec)` reads whatever `make_initializer` gives it.
    - `graph_iterator(element_spec, handle=tensor)` reads the iterator whose `string_handle()` is fed.

    Iterate over the dataset itself once the model runs eagerly.
    """
    usage.record("graph_iterator", sys._getframe(1))
    with Scope(graph_scope=True):
        if handle is not None and not is_structure(source):
            raise TypeError("With a handle, the first argument must be an element_spec.")
        return GraphIterator(*read_source(source, arguments, element_spec), handle)


class GraphIterator(tf.compat.v1.data.Iterator):  # type: ignore[misc]
    """Has one position in each session, as any TF1 iterator does."""

    def __init__(self, element_spec: Any, pipeline: Pipeline | None, handle: Any) -> None:
        self._spec, self._pipeline, self._fed_handle = element_spec, pipeline, handle
        self._key = next(_keys)
        _iterators[self._key] = self
        # A resource does not keep its dataset's Python functions and tables alive.
        self._datasets_in_use: dict[bytes, tf.data.Dataset] = {}
        with _outside_control_flow():
            if handle is None:
                # An initializer must not start the pipeline twice: that would use up a shuffle's order.
                self._unstarted = own_resource(self._key, lambda _: new_iterator(element_spec))
                self._handle = tf.constant(str(self._key))
                boxed = own_resource(self._key, _started_resource)
            else:
                self._handle = tf.convert_to_tensor(handle)
                boxed = resource_under(tf.strings.to_number(self._handle, tf.int64), _started_resource)
            initializer = self._initializer_for(pipeline, None) if pipeline else None
            structure = Structure(element_spec)
            super().__init__(
                unbox(boxed),
                initializer,
                structure.output_types,
                structure.output_shapes,
                structure.output_classes,
            )

    def make_initializer(self, dataset: Any, *arguments: Any, name: str | None = None) -> tf.Operation:
        """Return an op that starts a pass over a dataset, or over `dataset(*arguments)` built anew."""
        if self._fed_handle is not None:
            raise TypeError("Initialize the iterator whose handle is fed, not the one that takes the handle.")
        with Scope(graph_scope=True), self._handle.graph.as_default():
            pipeline = Pipeline(dataset, arguments)
            if isinstance(dataset, tf.data.Dataset):
                check_structure(self._spec, pipeline.element_spec())
            return self._initializer_for(pipeline, name)

    def string_handle(self, name: str | None = None) -> tf.Tensor:
        """Return the value to feed to `graph_iterator(element_spec, handle=...)`."""
        if name is None:
            return self._handle
        with Scope(graph_scope=True):
            return tf.identity(self._handle, name)

    def get_next(self, name: str | None = None) -> Any:
        with Scope(graph_scope=True):
            return super().get_next(name)

    def _initializer_for(self, pipeline: Pipeline, name: str | None) -> tf.Operation:
        def initialize(boxed: tf.Tensor, *values: tf.Tensor) -> None:
            with Scope(graph_scope=False), as_session_errors():
                self._start(unbox(boxed), pipeline.build(values))

        with tf.device("/cpu:0"):
            return tf.py_function(initialize, [self._unstarted, *pipeline.tensors], [], name or "initializer")

    def first_resource(self) -> tf.Tensor:
        """Return the eager resource for a session that reads before it has run any initializer."""
        resource = new_iterator(self._spec)
        if self._pipeline and not self._pipeline.tensors:
            with as_session_errors():
                self._start(resource, self._pipeline.build([]))
        return resource

    def _start(self, resource: tf.Tensor, dataset: tf.data.Dataset) -> None:
        start_iterator(resource, self._spec, dataset)
        self._datasets_in_use[tf.raw_ops.IteratorToStringHandle(resource_handle=resource).numpy()] = dataset


def _started_resource(key: int) -> tf.Tensor:
    if key not in _iterators:
        raise ValueError(f"{key} is not the string handle of a graph_iterator in this process.")
    return _iterators[key].first_resource()


@contextlib.contextmanager
def _outside_control_flow() -> Iterator[None]:
    with tf.control_dependencies(None), tf.device("/cpu:0"), tf.compat.v1.name_scope("graph_iterator"):
        yield
