"""Record what eager code computes from its elements, and what it turns into Python values."""

from __future__ import annotations

import threading
from typing import Any, Iterator

import tensorflow as tf

from . import places, taps
from .encoding import has_values
from .log import log
from .patching import Hook, internal, wrap
from .randomness import DRAWN
from .slices import is_random

_ops = internal("framework.ops")
_TAKEN, _WEIGHTS = 1, 2
_DEPENDS = "_recorded_dependence"
# For each pass that a tensor depends on, the number of the one element, or else _SEVERAL.
_ELEMENTS, _SEVERAL = "_recorded_elements", -1
_MOST_PASSES = 16
_MOST_HELD_IN_A_STEP = 100
# What may lie between the program and a conversion that the program asked for.
_CONVERTERS = {"numpy", "_numpy", "to_numpy", "numpy_text", "value_text", "<listcomp>", "map_structure"}


class _Thread(threading.local):
    held = 0
    held_results = 0


_thread = _Thread()


def install() -> None:
    wrap(_ops._EagerTensorBase, "_numpy", _convert)


def watch_ops() -> None:
    """TensorFlow keeps callbacks for each thread, and adds none twice."""
    callbacks = internal("framework.op_callbacks")
    # In 1.15 a callback must return the outputs, and cannot be added twice.
    if not tf.__version__.startswith("1."):
        callbacks.add_op_callback(_after_op)


def follow(tensors: list[Any], pass_number: int) -> None:
    watch_ops()
    _thread.held = _thread.held_results = 0
    elements = {pass_number: next(log.numbers)}
    for tensor in tensors:
        setattr(tensor, _DEPENDS, _TAKEN)
        setattr(tensor, _ELEMENTS, elements)


def _elements_behind(operands: list[Any]) -> dict[int, int]:
    elements: dict[int, int] = {}
    for operand in operands:
        for pass_number, element in getattr(operand, _ELEMENTS, {}).items():
            if elements.setdefault(pass_number, element) != element:
                elements[pass_number] = _SEVERAL
    return elements if len(elements) < _MOST_PASSES else {0: _SEVERAL}


def _is_total(tensor: Any) -> bool:
    return _SEVERAL in getattr(tensor, _ELEMENTS, {}).values()


def _flat(inputs: Any) -> Iterator[Any]:
    for item in inputs:
        yield from item if isinstance(item, (list, tuple)) else [item]


def _dependence(value: Any) -> int:
    if isinstance(value, tf.Variable):
        return _WEIGHTS
    if not isinstance(value, _ops.EagerTensor):
        return 0
    if value.dtype == tf.resource and getattr(value, "_handle_data", None) is not None:
        return _WEIGHTS
    return int(getattr(value, _DEPENDS, 0))


def _after_op(
    op_type: Any, inputs: Any, attrs: Any, outputs: Any, op_name: Any = None, graph: Any = None
) -> None:
    if graph is not None or not outputs:
        return
    operands = [(value, _dependence(value)) for value in _flat(inputs)]
    depends = 0
    for _, dependence in operands:
        depends |= dependence
    kind = tf.compat.as_str(op_type)
    is_function = kind.startswith("__inference")
    if taps.fired.is_set() and is_function:
        # The function took its elements itself.
        taps.fired.clear()
        depends |= _TAKEN
    if is_random(kind):
        # Keras keeps its seeds in variables, which are no weights.
        depends &= ~_WEIGHTS
    is_drawn = is_random(kind) or any(hasattr(value, DRAWN) for value, _ in operands)
    if not (depends or is_drawn):
        return
    results = [tensor for tensor in outputs if isinstance(tensor, _ops.EagerTensor)]
    elements = _elements_behind([value for value, dependence in operands if dependence & _TAKEN])
    for tensor in results:
        setattr(tensor, _DEPENDS, depends)
        setattr(tensor, _ELEMENTS, elements)
        if is_drawn:
            setattr(tensor, DRAWN, True)
    if not log.is_listening or log.is_in_keras:
        return
    for tensor in filter(has_values, results):
        if depends == _TAKEN and _thread.held < _MOST_HELD_IN_A_STEP and not log.is_past_limit:
            _thread.held += 1
            log.value("held", _array(tensor), data=True, total=_is_total(tensor))
        # A loss may go into a running total, and never be converted by itself.
        elif depends == _TAKEN | _WEIGHTS and (is_function or _is_early_scalar(tensor)):
            log.result(_array(tensor), held=True)


def _is_early_scalar(tensor: Any) -> bool:
    if tensor.shape.rank or not tensor.dtype.is_floating:
        return False
    _thread.held_results += 1
    return _thread.held_results <= _MOST_HELD_IN_A_STEP


def _array(tensor: Any) -> Any:
    with log.muted():
        return tensor._numpy()


def _convert(plain: Hook, tensor: Any) -> Any:
    array = plain(tensor)
    if not (log.is_listening and has_values(tensor) and _is_asked_for()):
        return array
    depends = _dependence(tensor)
    if depends & _WEIGHTS:
        is_late = not depends & _TAKEN or _is_total(tensor)
        log.result(array, held=is_late, late=is_late, data=True)
    else:
        log.value("fetched", array, data=bool(depends), total=_is_total(tensor))
    return array


def _is_asked_for() -> bool:
    for frame in places.library_frames():
        name, module = frame.f_code.co_name, str(frame.f_globals.get("__name__"))
        is_protocol = name.startswith("__") and module.endswith("framework.ops")
        is_helper = module.startswith("numpy") or "nest" in module or module.endswith("ragged_tensor")
        if not (is_protocol or is_helper or name in _CONVERTERS):
            return False
    return True
