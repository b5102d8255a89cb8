"""Work out what one `Session.run` takes from pipelines, and which of its tensors are data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Iterable

import tensorflow as tf

from . import queues
from .encoding import has_values
from .randomness import DRAWN

# What a tensor depends on.
_TAKEN, _FED, _WEIGHTS, _BOOKKEEPING = 1, 2, 4, 8
_DATA = _TAKEN | _FED

_GET_NEXT = ("IteratorGetNext", "IteratorGetNextSync")
_WHOLE_DATASET = ("ReduceDataset", "DatasetToSingleElement")
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp", "TemporaryVariable")
_SHAPES = ("Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike")
# Their results depend on timing or on the process.
_BOOKKEEPING_WORDS = ("Summary", "StringHandle", "QueueSize", "QueueIsClosed", "ReaderNum", "Timestamp")
# An op with one of these in its type may change a variable. The last four run functions.
_WRITING_WORDS = ("Assign", "Apply", "Scatter", "Call", "While", "If", "Case")
_RANDOM_WORDS = ("Random", "TruncatedNormal", "Multinomial")

# The ops by which eager elements enter a graph. Those were recorded as they were taken.
batch_ops: set[Any] = set()


@dataclass
class Slice:
    ops: set[Any] = field(default_factory=set)
    sources: list[Any] = field(default_factory=list)
    before_sources: set[Any] = field(default_factory=set)
    # The tensors to record, each with its role and what it depends on.
    values: list[tuple[Any, str, dict[str, bool]]] = field(default_factory=list)
    # The fetched tensors that depend on variables, each with whether it depends on data too.
    results: list[tuple[Any, bool]] = field(default_factory=list)
    variables: list[Any] = field(default_factory=list)
    writes: bool = False
    restores: bool = False
    runs_model: bool = False
    fills_queue: bool = False


class Slicer:
    """`fed` holds tensor names. `connected` maps a tensor's name to the tensor that stands in for it."""

    def __init__(self, fed: Iterable[str], connected: dict[str, Any], known_sources: Any) -> None:
        self._fed, self._connected, self._known_sources = set(fed), connected, known_sources
        self._depends: dict[Any, int] = {}

    def slice(self, targets: list[Any], fetches: list[Any]) -> Slice:
        last = [*targets, *(tensor.op for tensor in fetches if tensor.name not in self._fed)]
        ops = self._needed(last)
        found = Slice(set(ops), [op for op in ops if self._is_source(op)])
        found.before_sources = set(self._needed(found.sources))
        only_enqueues = not fetches and any(op.type.startswith("QueueEnqueue") for op in ops)
        found.fills_queue = only_enqueues or (len(last) == 1 and queues.is_filler(last[0]))
        found.variables = [op for op in ops if op.type in _VARIABLES]
        found.writes = any(word in kind for kind in {op.type for op in ops} for word in _WRITING_WORDS)
        found.restores = any(op.type.startswith("Restore") for op in ops)
        if found.fills_queue or found.restores or any(op.type.startswith("Save") for op in ops):
            return found
        self._propagate(ops)
        roles = [(tensor, "fetched") for tensor in fetches]
        roles += [(tensor, "given") for tensor in self._connected.values() if self._of(tensor) & _TAKEN]
        roles += self._model_inputs(ops)
        for tensor, role in roles:
            depends = self._of(tensor)
            if not has_values(tensor) or depends & _BOOKKEEPING:
                continue
            if not depends & _WEIGHTS:
                found.values.append((tensor, role, {"data": bool(depends & _TAKEN), "graph": True}))
            # What reads only variables races with the run's updates.
            elif depends & _DATA or not found.writes:
                found.results.append((tensor, bool(depends & _DATA)))
        found.runs_model = any(role in ("input", "target") for _, role, _ in found.values)
        return found

    def _is_source(self, op: Any) -> bool:
        return op.type in _GET_NEXT or op in self._known_sources or queues.is_source(op)

    def _inputs(self, op: Any) -> list[Any]:
        return [self._connected.get(tensor.name, tensor) for tensor in op.inputs]

    def _needed(self, last: list[Any]) -> list[Any]:
        pending, seen = list(last), set(last)
        while pending:
            op = pending.pop()
            earlier = {tensor.op for tensor in self._inputs(op) if tensor.name not in self._fed}
            earlier = earlier.union(op.control_inputs) - seen
            pending += earlier
            seen |= earlier
        return sorted(seen, key=lambda op: op._id)

    def _of(self, tensor: Any) -> int:
        if tensor.op in batch_ops:
            return _TAKEN
        return _FED if tensor.name in self._fed else self._depends.get(tensor.op, 0)

    def _propagate(self, ops: list[Any]) -> None:
        """Loops and stand-ins lead back to earlier ops, so this repeats until nothing changes."""
        changed = True
        while changed:
            changed = False
            for op in ops:
                depends = self._depends_on(op)
                changed |= depends != self._depends.get(op, 0)
                self._depends[op] = depends

    def _depends_on(self, op: Any) -> int:
        if self._is_source(op) or op.type in _WHOLE_DATASET:
            return _TAKEN
        if op.type in _VARIABLES:
            # A variant holds an object, such as the iterator behind a `graph_iterator`.
            return _BOOKKEEPING if op.get_attr("dtype") == tf.variant else _WEIGHTS
        depends = _BOOKKEEPING if any(word in op.type for word in _BOOKKEEPING_WORDS) else 0
        for tensor in self._inputs(op):
            depends |= self._of(tensor)
        return depends

    def _model_inputs(self, ops: list[Any]) -> list[tuple[Any, str]]:
        """Where data meets weights (an input), or meets what the model made of other data (a target)."""
        found: dict[str, tuple[Any, str]] = {}
        for op in ops:
            if not self._depends[op] & _WEIGHTS or "gradients" in op.name or op.type.startswith("Assign"):
                continue
            inputs = [(tensor, self._of(tensor)) for tensor in self._inputs(op)]
            role = "target" if any(on & _WEIGHTS and on & _DATA for _, on in inputs) else "input"
            for tensor, depends in inputs:
                is_setting = not depends & _TAKEN and tensor.shape.ndims == 0
                if depends & _DATA and not depends & _WEIGHTS and not is_setting and self._is_data(tensor):
                    found.setdefault(tensor.name, (tensor, role))
        return list(found.values())

    def _is_data(self, tensor: Any) -> bool:
        return tensor.name in self._fed or (tensor.op.type not in _SHAPES and is_fetchable(tensor.op))


def is_random(op_type: str) -> bool:
    return any(word in op_type for word in _RANDOM_WORDS)


def is_drawn(value: Any) -> bool:
    """Whether a value comes from a random op, and not by way of a variable."""
    if not tf.is_tensor(value) or hasattr(value, "numpy"):
        return hasattr(value, DRAWN)
    ops = Slicer([], {}, ()).slice([], [value]).ops
    return any(is_random(op.type) for op in ops) and not any(op.type in _VARIABLES for op in ops)


def is_fetchable(op: Any) -> bool:
    """An op in a branch or a loop may not run at all, or may run many times."""
    return op._get_control_flow_context() is None and op.type != "Switch" and op.graph.is_fetchable(op)
