"""What stands for a TF1 iterator in the graph of a `Model`."""

import sys
import threading
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from compat_shims import internals, usage
from compat_shims.bridges.pipelines import (
    Pipeline,
    Structure,
    as_session_errors,
    check_structure,
    read_source,
)
from compat_shims.data.tracing import dense_leaves, element_of
from compat_shims.scopes.decorators import Scope
from compat_shims.steps.groups import InputGroup, dense_specs
from compat_shims.steps.passes import Position

STARTS, DEMANDS = ("compat_shims_starts",), ("compat_shims_demands",)
_FEEDERS = ("compat_shims_feeders",)
_positions_by_key: "weakref.WeakValueDictionary[int, Positions]" = weakref.WeakValueDictionary()


class Feeder(Structure):
    """Eager data for input groups. A run that depends on one takes an element, as it did from an iterator.

    - `Feeder(dataset)` starts by itself in each model, and `initializer` starts another pass.
    - `Feeder(build, *tensors)` calls `build` with the eager values of the tensors at each start.
      With no tensors it starts by itself. `element_spec` saves the extra call that finds the structure.
    - `Feeder(element_spec)` reads whatever `make_initializer` gives it.
    - `Feeder(element_spec, handle=tensor)` reads the feeder whose `string_handle()` is fed.

    Use `inputs` and a loop over the dataset instead wherever it is plain which step takes which batch.
    """

    def __init__(self, source: Any, *arguments: Any, handle: Any = None, element_spec: Any = None) -> None:
        usage.record("Feeder", sys._getframe(1))
        with Scope(graph_scope=True):
            element_spec, self.pipeline = read_source(source, arguments, element_spec)
            if handle is not None and self.pipeline:
                raise TypeError("With a handle, the first argument must be an element_spec.")
            super().__init__(element_spec)
            self.handle = None if handle is None else tf.convert_to_tensor(handle, tf.string)
            self._chosen: dict[bytes, Feeder] = {}
            self._graph = tf.compat.v1.get_default_graph()
            self._key = f"feeder_{len(self._graph.get_collection_ref(_FEEDERS))}".encode()
            self._graph.add_to_collection(_FEEDERS, self)
            with tf.control_dependencies(None):
                # It is made now, since a TF1 program may ask for it once its graph is finalized.
                self._string_handle = tf.constant(self._key, name="string_handle")
                self._initializer = self._initializer_for(self.pipeline, None) if self.pipeline else None

    @property
    def initializer(self) -> tf.Operation:
        """An op that starts a pass."""
        if self._initializer is None:
            raise ValueError("This Feeder has no dataset of its own. Use make_initializer.")
        return self._initializer

    def make_initializer(self, dataset: Any, *arguments: Any, name: str | None = None) -> tf.Operation:
        """Return an op that starts a pass over a dataset, or over `dataset(*arguments)` built anew."""
        if self.handle is not None:
            raise TypeError("Initialize the Feeder whose handle is fed, not the one that takes the handle.")
        with Scope(graph_scope=True), self._graph.as_default():
            pipeline = Pipeline(dataset, arguments)
            if isinstance(dataset, tf.data.Dataset):
                check_structure(self.element_spec, pipeline.element_spec())
            return self._initializer_for(pipeline, name)

    def string_handle(self, name: str | None = None) -> tf.Tensor:
        """Return the tensor whose value is fed to `Feeder(element_spec, handle=...)`."""
        if name is None:
            return self._string_handle
        with Scope(graph_scope=True), self._graph.as_default():
            return tf.identity(self._string_handle, name)

    def chosen_by(self, handle: Any) -> "Feeder":
        """Return the feeder that a fed handle stands for."""
        key = tf.compat.as_bytes(handle.item() if isinstance(handle, np.ndarray) else handle)
        if key not in self._chosen:
            feeders = {feeder._key: feeder for feeder in self._graph.get_collection(_FEEDERS)}
            if key not in feeders:
                raise tf.errors.InvalidArgumentError(None, None, f"{key!r} is not the handle of a Feeder.")
            check_structure(self.element_spec, feeders[key].element_spec)
            self._chosen[key] = feeders[key]
        return self._chosen[key]

    def inputs(self, name: str | None = None) -> Any:
        """Return the tensors of a new input group, as `get_next()` did."""
        with Scope(graph_scope=True):
            if tf.inside_function() or internals.is_conditional(self._graph):
                return self._inputs_on_demand(name)
            with self._graph.as_default():
                return InputGroup(self.element_spec, self, name).tensors

    def _inputs_on_demand(self, name: str | None) -> Any:
        """Only the graph knows how often a branch or a loop runs, so it calls back for each element."""
        with self._graph.as_default(), tf.control_dependencies(None), tf.device(None):
            key = tf.compat.v1.placeholder(tf.int64, [], "model_key")
        self._graph.add_to_collection(DEMANDS, Demand(key, self))
        specs = dense_specs(self.element_spec)
        with tf.device("/cpu:0"):
            handles = [] if self.handle is None else [self.handle]
            parts = tf.py_function(self._take_for, [key, *handles], [spec.dtype for spec in specs], name)
        for part, spec in zip(parts, specs, strict=True):
            part.set_shape(spec.shape)
        return element_of(self.element_spec, parts)

    def _take_for(self, key: tf.Tensor, handle: tf.Tensor | None = None) -> list[tf.Tensor]:
        try:
            with as_session_errors():
                feeder = self if handle is None else self.chosen_by(handle.numpy())
                element = _positions_by_key[int(key)].take(feeder)
        except tf.errors.OutOfRangeError:
            raise StopIteration("End of sequence") from None
        return dense_leaves(element)

    def _initializer_for(self, pipeline: Pipeline, name: str | None) -> tf.Operation:
        if internals.is_conditional(self._graph):
            raise RuntimeError(
                "A Feeder cannot be started in a branch or a loop of the graph. Use graph_iterator."
            )
        op = tf.no_op(name or "start_pass")
        self._graph.add_to_collection(STARTS, Start(op, self, pipeline))
        return op


class Start(NamedTuple):
    """An initializer. Its op does nothing: a model that finds it in a run starts the pass."""

    op: tf.Operation
    feeder: Feeder
    pipeline: Pipeline


class Demand(NamedTuple):
    """Inputs in a branch or a loop. A model feeds `key`, by which the graph finds the model's position."""

    key: tf.Tensor
    feeder: Feeder


class Positions:
    """Where one model is in each `Feeder`."""

    def __init__(self) -> None:
        self._positions: dict[Feeder, Position] = {}
        self._lock = threading.RLock()
        self.key = np.asarray(id(self), np.int64)
        _positions_by_key[id(self)] = self

    def start(self, start: Start, values: Sequence[Any]) -> None:
        """Start a pass, given the fetched values of the pipeline's tensors."""
        with Scope(graph_scope=False):
            pairs = zip(values, start.pipeline.tensors, strict=True)
            dataset = start.pipeline.build(
                [tf.constant(value, tensor.dtype.base_dtype) for value, tensor in pairs]
            )
        with self._lock:
            position = self._positions.get(start.feeder) or Position(start.feeder.element_spec)
            position.start(dataset)
            self._positions[start.feeder] = position

    def has_pass(self, feeder: Feeder) -> bool:
        return feeder in self._positions and self._positions[feeder].dataset is not None

    def take(self, feeder: Feeder) -> Any:
        return (self._positions.get(feeder) or self._first_position(feeder)).take()

    def _first_position(self, feeder: Feeder) -> Position:
        """Starting any earlier, before the initializer has had its chance, would use up a shuffle's order."""
        with self._lock:
            if feeder not in self._positions:
                position = Position(feeder.element_spec)
                if feeder.pipeline and not feeder.pipeline.tensors:
                    position.start(feeder.pipeline.build([]))
                self._positions[feeder] = position
            return self._positions[feeder]
