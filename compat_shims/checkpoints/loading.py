"""Check that a TF1 checkpoint and a ported model fit each other, and only then load it."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow as tf

from compat_shims import usage
from compat_shims.checkpoints.cells import CheckpointWithKerasCells
from compat_shims.checkpoints.optimizers import KerasOptimizer, Optimizer, adapt
from compat_shims.checkpoints.pairing import pair_weights
from compat_shims.checkpoints.saved import Checkpoint, matches
from compat_shims.checkpoints.training import StateFinder, TrainingState, find_step_name
from compat_shims.checkpoints.weights import Weight, weights_of

_MOST_PROBLEMS_SHOWN = 20


def load_tf1_checkpoint(
    path: str | os.PathLike[str],
    model: Any,
    optimizer: Any = None,
    *,
    names: Mapping[str, Any] | None = None,
    ignore: str | Iterable[str] = (),
    step: str | None = None,
    forget_bias: float | None = None,
    weights_only: bool = False,
) -> dict[str, Any]:
    """Load what `tf.train.Saver` saved into a Keras model or a `tf.Module`, and into its optimizer.

    Args:
        path: The prefix of a checkpoint, or a folder, for its latest one.
        model: A model, layer, module or variable, or a list of those. It must have made its variables.
        optimizer: An optimizer of Keras or `tf.compat.v1.train`, built or not. For several, or for one that
            trains a part of the model, a dict from each optimizer to what it trains.
        names: What the names alone do not tell. It maps a TF1 name to a variable, a TF1 scope to a layer or a
            module, and a pattern such as `*/Adam_2` or `beta1_power_1` to an optimizer.
        ignore: Patterns for saved variables that are to be left out, with their slots.
        step: The name of the step counter, if it is not `global_step`.
        forget_bias: That of the TF1 LSTM cells, which no checkpoint holds. With it, they load into Keras's.
        weights_only: Leave out the state of the optimizers and the step counter.

    Returns:
        The model's variables, by the names that they were loaded from.

    Raises:
        ValueError: Something is ambiguous, missing, left over, or of another shape or type. Nothing has been
            changed then.
    """
    usage.record("load_tf1_checkpoint", sys._getframe(1))
    if not tf.executing_eagerly():
        raise ValueError("load_tf1_checkpoint needs eager mode. In a graph, restore with tf.train.Saver.")
    if weights_only and optimizer is not None:
        raise ValueError("Pass either an optimizer or weights_only=True.")
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    if forget_bias is None:
        checkpoint = Checkpoint(os.fspath(path), ignored)
    else:
        checkpoint = CheckpointWithKerasCells(os.fspath(path), ignored, float(forget_bias))
    if isinstance(optimizer, Mapping):
        optimizers = {adapt(each): trained for each, trained in optimizer.items()}
    else:
        optimizers = {} if optimizer is None else {adapt(optimizer): None}
    given, patterns = _split_names(checkpoint, names or {}, optimizers)
    weights = weights_of([model, *given.values()])
    if not weights:
        raise ValueError("The model has no variables. Build it, or call it on a batch, before you load it.")

    problems: list[str] = []
    pairs = pair_weights(checkpoint, weights, given, problems)
    if problems:
        unpaired = [name for name in checkpoint.names if name not in pairs]
        free = [
            f"{name} ({checkpoint.type_of(name)})"
            for name in unpaired
            if not checkpoint.is_training_state(name)
        ]
        raise _refusal(checkpoint, problems, f"Not paired yet: {_some(free, ', ')}" if free else "")

    counts_steps = step is not None or any(isinstance(each, KerasOptimizer) for each in optimizers)
    step_name = find_step_name(checkpoint, step, problems) if counts_steps else None
    states = [
        StateFinder(checkpoint, each, patterns[each], problems).find(
            _trained(each, trained, pairs), step_name
        )
        for each, trained in optimizers.items()
    ]
    problems += _shared_slots(states)
    problems = problems or _left_over(checkpoint, pairs, states, weights_only, step_name)
    if problems:
        raise _refusal(checkpoint, problems)

    # A damaged file shows only when it is read, so all of it is read before anything is assigned.
    needed = [*pairs, *(name for state in states for name in state.slots)]
    values = {name: checkpoint.read(name) for name in needed}
    for state in states:
        state.assign(values)
    for name, weight in pairs.items():
        weight.variable.assign(values[name])
    return {name: weight.variable for name, weight in pairs.items()}


def _split_names(
    checkpoint: Checkpoint, names: Mapping[str, Any], optimizers: Iterable[Optimizer]
) -> tuple[dict[str, Any], dict[Optimizer, list[str]]]:
    """The entries of `names` that are for the model, and the patterns of each optimizer."""
    given = {}
    patterns: dict[Optimizer, list[str]] = {each: [] for each in optimizers}
    for name, target in names.items():
        owner = next((each for each in patterns if each.optimizer is target), None)
        if owner is not None:
            if not any(matches(saved, [name]) for saved in checkpoint.names):
                raise _refusal(checkpoint, [f"`names` has {name}, which matches nothing in it."])
            patterns[owner].append(name)
        elif isinstance(name, str) and weights_of(target):
            given[name.removesuffix(":0")] = target
        else:
            raise ValueError(
                f"`names` maps {name!r} to {target!r}. It must map a TF1 name to a variable, to a layer or "
                "module that has made its variables, or to one of the given optimizers."
            )
    return given, patterns


def _trained(optimizer: Optimizer, trained: Any, pairs: Mapping[str, Weight]) -> dict[str, Weight]:
    """The weights that the optimizer trains, by their saved names, in the model's order."""
    saved_names = {id(weight.variable): name for name, weight in pairs.items()}
    if trained is None:
        weights = [weight for weight in pairs.values() if optimizer.can_train(weight.variable)]
    else:
        weights = list(weights_of(trained).values())
    found = {}
    for weight in weights:
        if weight.trainable and tf.as_dtype(weight.variable.dtype).is_floating:
            if id(weight.variable) not in saved_names:
                raise ValueError(f"{optimizer} is to train {weight}, which is not a part of the model.")
            found[saved_names[id(weight.variable)]] = weight
    if not found:
        raise ValueError(f"{optimizer} trains none of the model's variables.")
    return found


def _shared_slots(states: list[TrainingState]) -> list[str]:
    uses = Counter(name for state in states for name in state.slots)
    return [
        f"{name} would go to {count} optimizers. Say what each one trains, as in {{optimizer: variables}}."
        for name, count in uses.items()
        if count > 1
    ]


def _left_over(
    checkpoint: Checkpoint,
    pairs: Mapping[str, Weight],
    states: list[TrainingState],
    weights_only: bool,
    step_name: str | None,
) -> list[str]:
    used = set(pairs).union(*(state.slots for state in states), *(state.counters for state in states))
    unused = [name for name in checkpoint.names if name not in used]
    training = [name for name in unused if checkpoint.is_training_state(name) or name == step_name]
    problems = [
        f"{name} ({checkpoint.type_of(name)}) is left over. Give it a variable in `names`, or `ignore` it."
        for name in unused
        if name not in training
    ]
    if training and not weights_only:
        remedy = (
            "Pass each optimizer that the program had, give a counter a variable in `names`, or use `ignore`."
            if states
            else "Pass the optimizer, or weights_only=True."
        )
        problems.append(f"Training state is left over: {_some(training, ', ')}. {remedy}")
    return problems


def _some(items: list[str], separator: str) -> str:
    hidden = len(items) - _MOST_PROBLEMS_SHOWN
    return separator.join([*items[:_MOST_PROBLEMS_SHOWN], f"and {hidden} more"] if hidden > 0 else items)


def _refusal(checkpoint: Checkpoint, problems: list[str], closing: str = "") -> ValueError:
    listed = _some(list(dict.fromkeys(problems)), "\n  ")
    return ValueError(f"Nothing was loaded from {checkpoint.prefix}:\n  {listed}\n{closing}".rstrip())
