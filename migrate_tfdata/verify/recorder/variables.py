"""Follow a model's variables, and start them where the old side's started.

A variable is known by a number. It gets a new one when it is initialized again, and keeps it when
another graph restores it by its name, as an Estimator's graphs do.
"""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable

import numpy as np
import tensorflow as tf

from . import places
from .encoding import sketch, squeezed
from .job import job
from .log import log
from .patching import Hook, internal, wrap
from .slices import Slice, is_drawn


@dataclass
class _Followed:
    number: int
    is_trainable: bool
    sketch: str | None = None


# Graph variables by their ops, each with the line that made it.
_in_graphs: dict[Any, tuple[Any, Any]] = {}
_by_name: dict[tuple[str, str], _Followed] = {}
_eager: list[tuple[Any, _Followed]] = []
_numbers = itertools.count(1)


def install() -> None:
    wrap(internal("ops.resource_variable_ops").ResourceVariable, "__init__", _on_new_variable)
    wrap(
        (internal("ops.ref_variable") or internal("ops.variables")).RefVariable, "__init__", _on_new_variable
    )
    function = internal("eager.def_function").Function
    wrap(function, "_initialize_uninitialized_variables", _on_traced_variables)
    wrap(function, "__call__", _then_look)
    wrap(tf.GradientTape, "__enter__", _then_look)


def _is_part_of_model(variable: Any) -> bool:
    """Optimizers and metrics keep their state in their own ways. What they do shows in the rest."""
    is_state = not variable.trainable and places.called_through("optimizer", "metrics")
    return job.follows_model and variable.dtype.is_floating and not is_state


def _on_new_variable(
    plain: Hook, variable: Any, initial_value: Any = None, *args: Any, **kwargs: Any
) -> None:
    made = [initial_value]

    def make() -> Any:
        made.append(initial_value())
        return made[-1]

    if not tf.executing_eagerly() or not callable(initial_value):
        plain(variable, initial_value, *args, **kwargs)
    else:
        plain(variable, make, *args, **kwargs)
    if not _is_part_of_model(variable):
        return
    if getattr(variable, "_in_graph_mode", True):
        _in_graphs[variable.op] = variable, places.here()
    else:
        _start_eager(variable, made[-1])


def _on_traced_variables(plain: Hook, function: Any, initializers: Any) -> None:
    plain(function, initializers)
    for variable, initial_value in initializers.items() if hasattr(initializers, "items") else initializers:
        if tf.executing_eagerly() and _is_part_of_model(variable):
            _start_eager(variable, initial_value)


def _start_eager(variable: Any, initial_value: Any) -> None:
    followed, start = _begin(variable, places.here(), is_drawn(initial_value))
    _eager.append((variable, followed))
    with log.muted():
        if start is not None:
            variable.assign(start)
        if job.nudge and variable.trainable:
            variable.assign(_nudged(_read(variable)))
        _write([(followed, _read(variable))])


def _begin(variable: Any, at: Any, is_left_to_chance: bool) -> tuple[_Followed, Any]:
    """Give the variable a number and a partner. Return the partner's first value, if it is to have that."""
    name, shape = variable.name.rpartition(":")[0], variable.shape.as_list() if variable.shape.rank else []
    facts = {"variable": name, "shape": shape, "trainable": bool(variable.trainable)}
    followed, partner = _Followed(next(_numbers), variable.trainable), _claim_partner(facts)
    log.note("variable", **facts, number=followed.number, partner=partner, at=at)
    start = Path(job.partner_starts, f"{partner}.npy")
    if not (is_left_to_chance and start.is_file()):
        return followed, None
    return followed, np.load(start).reshape(shape).astype(variable.dtype.base_dtype.as_numpy_dtype)


def _claim_partner(facts: dict[str, Any]) -> int | None:
    """By name, or else the first of that shape. Other state, such as a moving mean, needs a like name."""
    name = facts["variable"]
    fitting = [other for other in job.partners if squeezed(other["shape"]) == squeezed(facts["shape"])]
    fitting = [other for other in fitting if other["trainable"] == facts["trainable"]]
    if not facts["trainable"]:
        ending = name.rpartition("/")[2]
        fitting = [other for other in fitting if other["variable"].rpartition("/")[2] == ending]
    partner = min(fitting, key=lambda other: other["variable"] != name, default=None)
    if partner is None:
        return None
    job.partners.remove(partner)
    return int(partner["number"])


def _nudged(value: Any) -> Any:
    noise = np.random.RandomState(0).standard_normal(np.shape(value))
    return np.asarray(value * (1 + job.nudge * noise)).astype(value.dtype)


def _write(values: Iterable[tuple[_Followed, Any]], run: int | None = None) -> bool:
    """Record those that have changed. Return whether that was training."""
    changed, is_training = {}, False
    for followed, value in values:
        if followed.sketch is None and followed.is_trainable and not job.partner_starts:
            np.save(Path(job.starts, f"{followed.number}.npy"), np.asarray(value, _storable(value.dtype)))
        summary = sketch(value)
        if summary != followed.sketch:
            is_training |= followed.is_trainable and followed.sketch is not None
            followed.sketch = changed[followed.number] = summary
    if changed:
        log.write({"event": "weights", "at": places.here(), "run": run, "sketches": changed})
    return is_training


def _storable(dtype: Any) -> Any:
    return dtype if dtype.kind == "f" else np.float32


def look() -> None:
    """Record the eager variables. This is called wherever a step may have ended."""
    # A generator that Keras reads runs beside the training.
    if _eager and log.is_listening and (log.is_in_keras or not log.keras_calls):
        with log.muted(), internal("eager.context").eager_mode():
            is_training = _write([(followed, _read(variable)) for variable, followed in _eager])
        if is_training:
            log.count_step()


def _read(variable: Any) -> Any:
    """A tape would begin to watch a variable that is read in the usual way."""
    return tf.raw_ops.ReadVariableOp(resource=variable.handle, dtype=variable.dtype)._numpy()


def _then_look(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    result = plain(*args, **kwargs)
    if tf.executing_eagerly():
        look()
        if log.is_in_keras and isinstance(result, dict) and tf.is_tensor(result.get("loss")):
            with log.muted():
                loss = result["loss"].numpy()
            log.result(loss, held=True)
    return result


def _key(variable: Any) -> tuple[str, str]:
    return variable.name, str(variable.shape)


def before_run(found: Slice) -> dict[Any, Any]:
    """What to feed in place of the initial values that this run would draw."""
    feeds = {}
    for variable, at in (_in_graphs[op] for op in found.variables if op in _in_graphs):
        followed = _by_name.get(_key(variable))
        is_initialized = variable.initializer in found.ops
        if is_initialized or (followed is None and found.writes):
            initial_value = variable.initializer.inputs[1] if is_initialized else None
            _by_name[_key(variable)], start = _begin(variable, at, is_drawn(initial_value))
            if start is not None:
                feeds[initial_value] = start
    return feeds


def after_run(session: Any, found: Slice, run: int) -> bool:
    """Record the variables of a run that wrote to any. Return whether that was training."""
    written = [_in_graphs[op][0] for op in found.variables if found.writes and op in _in_graphs]
    # A branch that was not taken may hold a variable that has no value yet.
    with log.muted(), contextlib.suppress(tf.errors.FailedPreconditionError):
        values = session.run([variable._as_graph_element() for variable in written]) if written else []
        for index, variable in enumerate(written):
            if job.nudge and variable.trainable and (found.restores or variable.initializer in found.ops):
                values[index] = _nudged(values[index])
                variable.load(values[index], session)
        return _write(zip((_by_name[_key(variable)] for variable in written), values), run)
    return False
