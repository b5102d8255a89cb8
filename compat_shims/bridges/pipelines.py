"""The eager data behind a `graph_iterator` or a `Feeder`."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.data.pipelines import flat_structure
from compat_shims.scopes.decorators import Scope

# The eager seed belongs to the process, and a build borrows it.
_seed_lock = threading.RLock()


def read_source(source: Any, arguments: Sequence[Any], element_spec: Any) -> "tuple[Any, Pipeline | None]":
    """Return the element spec and the pipeline for a dataset, a function that builds one, or a spec alone."""
    if tf.executing_eagerly() or tf.inside_function():
        raise RuntimeError("This needs a graph that a session runs. Iterate over the dataset instead.")
    if is_structure(source):
        if arguments or element_spec is not None:
            raise TypeError("Only a function that builds a dataset takes tensors or element_spec.")
        return source, None
    pipeline = Pipeline(source, arguments)
    return element_spec or pipeline.element_spec(), pipeline


def is_structure(source: Any) -> bool:
    parts = tf.nest.flatten(source)
    return bool(parts) and all(isinstance(part, tf.TypeSpec) for part in parts)


class Pipeline:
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


def new_iterator(element_spec: Any) -> tf.Tensor:
    """Return an eager iterator resource that has no dataset yet."""
    with tf.device("/cpu:0"):
        return tf.raw_ops.AnonymousIteratorV3(**flat_structure(element_spec))


def start_iterator(resource: tf.Tensor, element_spec: Any, dataset: tf.data.Dataset) -> None:
    """Start a pass. The resource does not keep the dataset's Python functions and tables alive."""
    check_structure(element_spec, dataset.element_spec)
    tf.raw_ops.MakeIterator(dataset=tf.data.experimental.to_variant(dataset), iterator=resource)


def check_structure(expected: Any, found: Any) -> None:
    tf.nest.assert_same_structure(expected, found)
    pairs = zip(tf.nest.flatten(expected), tf.nest.flatten(found), strict=True)
    if not all(ours.is_compatible_with(theirs) for ours, theirs in pairs):
        raise TypeError(f"The iterator yields {expected}, but the dataset has {found}.")


@contextlib.contextmanager
def as_session_errors() -> Iterator[None]:
    """A session reports a callback's `ValueError` as an invalid argument, but an op's error as unknown."""
    try:
        yield
    except tf.errors.InvalidArgumentError as error:
        raise ValueError(error.message) from error


class Structure:
    """An element spec, and the three properties that described one in TF1."""

    def __init__(self, element_spec: Any) -> None:
        self.element_spec = element_spec

    @property
    def output_types(self) -> Any:
        return tf.compat.v1.data.get_output_types(self)

    @property
    def output_shapes(self) -> Any:
        return tf.compat.v1.data.get_output_shapes(self)

    @property
    def output_classes(self) -> Any:
        return tf.compat.v1.data.get_output_classes(self)
