"""New into old: a TF1 iterator over an eager dataset."""

import contextlib
import itertools
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import internals, usage
from compat_shims.bridges.resources import own_resource, resource_under, unbox
from compat_shims.data.pipelines import flat_structure
from compat_shims.scopes.decorators import Scope

_keys = itertools.count(1)
_iterators: "weakref.WeakValueDictionary[int, GraphIterator]" = weakref.WeakValueDictionary()
# The eager seed belongs to the process, and a build borrows it.
_seed_lock = threading.RLock()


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
        if tf.executing_eagerly() or tf.inside_function():
            raise RuntimeError("graph_iterator needs a graph that a session runs. Iterate over the dataset.")
        if _is_structure(source):
            if arguments or element_spec is not None:
                raise TypeError("Only a function that builds a dataset takes tensors or element_spec.")
            return GraphIterator(source, None, handle)
        if handle is not None:
            raise TypeError("With a handle, the first argument must be an element_spec.")
        pipeline = _Pipeline(source, arguments)
        return GraphIterator(element_spec or pipeline.element_spec(), pipeline, None)


def _is_structure(source: Any) -> bool:
    parts = tf.nest.flatten(source)
    return bool(parts) and all(isinstance(part, tf.TypeSpec) for part in parts)


class _Pipeline:
    """An eager dataset, or a function that builds one from the values of graph tensors."""

    def __init__(self, source: Any, arguments: Sequence[Any]) -> None:
        if isinstance(source, tf.data.Dataset):
            if arguments:
                raise TypeError("Only a function that builds a dataset takes tensors.")
            self._build: Callable[..., Any] = lambda: source
        elif callable(source):
            self._build = source
        else:
            raise TypeError(f"Expected a dataset, a function that builds one or an element_spec: {source!r}")
        self._arguments = tf.nest.map_structure(_as_graph_value, tuple(arguments))
        self.tensors: list[tf.Tensor] = tf.nest.flatten(self._arguments, expand_composites=True)
        self._graph_seed = tf.compat.v1.get_default_graph().seed

    def element_spec(self) -> Any:
        if not self.tensors:
            return self.build([]).element_spec
        specs = tf.nest.map_structure(tf.type_spec_from_value, self._arguments)
        with self._building():
            traced = tf.function(lambda *values: self._call(values), autograph=False)
            return traced.get_concrete_function(*specs).structured_outputs.element_spec

    def build(self, values: Sequence[tf.Tensor]) -> tf.data.Dataset:
        with self._building():
            arguments = tf.nest.pack_sequence_as(self._arguments, values, expand_composites=True)
            dataset = self._call(arguments)
        if tf.is_symbolic_tensor(tf.data.experimental.to_variant(dataset)):
            raise TypeError("This dataset was built in a graph. Build it in an eager() scope.")
        return dataset

    def _call(self, arguments: Sequence[Any]) -> tf.data.Dataset:
        with internals.autograph_as_usual():
            dataset = self._build(*arguments)
        if not isinstance(dataset, tf.data.Dataset):
            raise TypeError(f"The function must return a dataset, not {dataset!r}")
        return dataset

    @contextlib.contextmanager
    def _building(self) -> Iterator[None]:
        with Scope(graph_scope=False), contextlib.ExitStack() as seeding:
            if self._graph_seed is not None:
                seeding.enter_context(_seed_lock)
                seeding.enter_context(internals.eager_seed_set_to(self._graph_seed))
            yield


def _as_graph_value(value: Any) -> Any:
    return value if isinstance(value, (tf.SparseTensor, tf.RaggedTensor)) else tf.convert_to_tensor(value)


class GraphIterator(tf.compat.v1.data.Iterator):  # type: ignore[misc]
    """Has one position in each session, as any TF1 iterator does."""

    def __init__(self, element_spec: Any, pipeline: _Pipeline | None, handle: Any) -> None:
        self._spec, self._pipeline, self._fed_handle = element_spec, pipeline, handle
        self._key = next(_keys)
        _iterators[self._key] = self
        # A resource does not keep its dataset's Python functions and tables alive.
        self._datasets_in_use: dict[bytes, tf.data.Dataset] = {}
        with _outside_control_flow():
            if handle is None:
                # An initializer must not start the pipeline twice: that would use up a shuffle's order.
                self._unstarted = own_resource(self._key, self._new_resource)
                self._handle = tf.constant(str(self._key))
                boxed = own_resource(self._key, _started_resource)
            else:
                self._handle = tf.convert_to_tensor(handle)
                boxed = resource_under(tf.strings.to_number(self._handle, tf.int64), _started_resource)
            initializer = self._initializer_for(pipeline, None) if pipeline else None
            structure = _Structure(element_spec)
            super().__init__(
                unbox(boxed),
                initializer,
                tf.compat.v1.data.get_output_types(structure),
                tf.compat.v1.data.get_output_shapes(structure),
                tf.compat.v1.data.get_output_classes(structure),
            )

    def make_initializer(self, dataset: Any, *arguments: Any, name: str | None = None) -> tf.Operation:
        """Return an op that starts a pass over a dataset, or over `dataset(*arguments)` built anew."""
        if self._fed_handle is not None:
            raise TypeError("Initialize the iterator whose handle is fed, not the one that takes the handle.")
        with Scope(graph_scope=True), self._handle.graph.as_default():
            pipeline = _Pipeline(dataset, arguments)
            if isinstance(dataset, tf.data.Dataset):
                self._check_structure(pipeline.element_spec())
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

    def _initializer_for(self, pipeline: _Pipeline, name: str | None) -> tf.Operation:
        def initialize(boxed: tf.Tensor, *values: tf.Tensor) -> None:
            with Scope(graph_scope=False), _as_session_errors():
                self._start(unbox(boxed), pipeline.build(values))

        with tf.device("/cpu:0"):
            return tf.py_function(initialize, [self._unstarted, *pipeline.tensors], [], name or "initializer")

    def _new_resource(self, _key: int) -> tf.Tensor:
        with tf.device("/cpu:0"):
            return tf.raw_ops.AnonymousIteratorV3(**flat_structure(self._spec))

    def first_resource(self) -> tf.Tensor:
        """Return the eager resource for a session that reads before it has run any initializer."""
        resource = self._new_resource(self._key)
        if self._pipeline and not self._pipeline.tensors:
            with _as_session_errors():
                self._start(resource, self._pipeline.build([]))
        return resource

    def _start(self, resource: tf.Tensor, dataset: tf.data.Dataset) -> None:
        self._check_structure(dataset.element_spec)
        tf.raw_ops.MakeIterator(dataset=tf.data.experimental.to_variant(dataset), iterator=resource)
        self._datasets_in_use[tf.raw_ops.IteratorToStringHandle(resource_handle=resource).numpy()] = dataset

    def _check_structure(self, element_spec: Any) -> None:
        tf.nest.assert_same_structure(self._spec, element_spec)
        pairs = zip(tf.nest.flatten(self._spec), tf.nest.flatten(element_spec), strict=True)
        if not all(ours.is_compatible_with(theirs) for ours, theirs in pairs):
            raise TypeError(f"The iterator yields {self._spec}, but the dataset has {element_spec}.")


class _Structure:
    """What `get_output_types` and its siblings need of a dataset."""

    def __init__(self, element_spec: Any) -> None:
        self.element_spec = element_spec


def _started_resource(key: int) -> tf.Tensor:
    if key not in _iterators:
        raise ValueError(f"{key} is not the string handle of a graph_iterator in this process.")
    return _iterators[key].first_resource()


@contextlib.contextmanager
def _as_session_errors() -> Iterator[None]:
    """A session reports a callback's `ValueError` as an invalid argument, but an op's error as unknown."""
    try:
        yield
    except tf.errors.InvalidArgumentError as error:
        raise ValueError(error.message) from error


@contextlib.contextmanager
def _outside_control_flow() -> Iterator[None]:
    with tf.control_dependencies(None), tf.device("/cpu:0"), tf.compat.v1.name_scope("graph_iterator"):
        yield
