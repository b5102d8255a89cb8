"""Find the slots and the step count of an optimizer in a checkpoint."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from compat_shims.checkpoints.optimizers import KerasOptimizer, Optimizer, TF1Optimizer
from compat_shims.checkpoints.saved import Checkpoint, last_part, matches, split_number
from compat_shims.checkpoints.weights import Weight

# Below this a power of beta has underflowed, or soon will, and no longer tells the number of steps.
_VANISHED = 1e-30


@dataclass
class TrainingState:
    """What one optimizer is going to be given."""

    optimizer: Optimizer
    weights: Mapping[str, Weight]
    # The saved name of each slot, with the variable and the slot that it is for.
    slots: dict[str, tuple[Any, str]] = field(default_factory=dict)
    powers: list[float] = field(default_factory=list)
    step: int | None = None
    # The names that `powers` and `step` account for.
    counters: set[str] = field(default_factory=set)

    def assign(self, values: Mapping[str, Any]) -> None:
        self.optimizer.build([weight.variable for weight in self.weights.values()])
        for name, (variable, slot) in self.slots.items():
            self.optimizer.assign_slot(variable, slot, values[name])
        if isinstance(self.optimizer, KerasOptimizer) and self.step is not None:
            self.optimizer.assign_step(self.step)
        if isinstance(self.optimizer, TF1Optimizer) and self.powers:
            self.optimizer.assign_powers(self.powers)


@dataclass
class StateFinder:
    """Looks for the state of one optimizer. `patterns` are those that `names` gives to it."""

    checkpoint: Checkpoint
    optimizer: Optimizer
    patterns: list[str]
    problems: list[str]

    def find(self, weights: Mapping[str, Weight], step_name: str | None) -> TrainingState:
        state = TrainingState(self.optimizer, weights)
        for name, weight in weights.items():
            if not self.optimizer.can_train(weight.variable):
                self.problems.append(f"{self.optimizer} is built already, and not for {weight}.")
            elif self.optimizer.slots:
                self._find_slots(name, weight, state)
        if self.optimizer.algorithm == "Adam":
            self._find_powers(state)
        if isinstance(self.optimizer, KerasOptimizer):
            self._find_step(self.optimizer, step_name, state)
        return state

    def _chosen(self, names: list[str]) -> list[str]:
        return [name for name in names if matches(name, self.patterns)]

    def _find_slots(self, name: str, weight: Weight, state: TrainingState) -> None:
        """A variable's slots are numbered in one row: `Adam` and `Adam_1`, then `Adam_2` for another Adam."""
        optimizer, slots = self.optimizer, self.optimizer.slots
        saved = self.checkpoint.slots_of(name)
        own = self._chosen(saved) or [
            slot for slot in saved if split_number(last_part(slot))[0] == optimizer.slot_name
        ]
        rows = [_row(first, len(slots)) for first in own if split_number(first)[1] % len(slots) == 0]
        if not rows:
            found = f"it has {', '.join(saved)}" if saved else "it has none"
            self.problems.append(
                f"{name} has no {optimizer.slot_name} slots; {found}. Use the optimizer that trained it, "
                "or say what each one trains, as in {optimizer: variables}."
            )
        elif any(slot not in saved for row in rows for slot in row):
            self.problems.append(
                f"{name} has the slots {', '.join(own)}, but {optimizer} keeps {len(slots)}. "
                "Give it the options that it had, such as `centered`."
            )
        elif len(rows) > 1:
            self.problems.append(
                f"The slots of {optimizer} could begin at {' or '.join(row[0] for row in rows)}. "
                f"Say which, as in names={{'*/{last_part(rows[-1][0])}': optimizer}}."
            )
        else:
            for slot_name, slot in zip(rows[0], slots, strict=True):
                state.slots[slot_name] = (weight.variable, slot)
                if (found := self.checkpoint.type_of(slot_name)) != weight.type:
                    self.problems.append(f"{slot_name} is {found}, but {weight} is {weight.type}.")

    def _find_powers(self, state: TrainingState) -> None:
        """Nothing in a checkpoint ties the powers to an Adam's slots, so several must agree, or be named."""
        names = self.checkpoint.names
        firsts = [name for name in names if split_number(last_part(name))[0] == "beta1_power"]
        pairs = [
            (first, "beta2_power".join(first.rsplit("beta1_power", 1)))
            for first in self._chosen(firsts) or firsts
        ]
        values = {
            pair: tuple(float(self.checkpoint.read(name)) for name in pair)
            for pair in pairs
            if pair[1] in names
        }
        if not values:
            self.problems.append(f"beta1_power or beta2_power is missing, and {self.optimizer} needs both.")
        elif len(set(values.values())) > 1:
            self.problems.append(
                f"The step count of {self.optimizer} could be in {' or '.join(pair[0] for pair in values)}. "
                f"Say which, as in names={{'{pairs[-1][0]}': optimizer}}. A graph numbers them in the "
                "order of its calls of `minimize`."
            )
        else:
            state.powers = list(next(iter(values.values())))
            state.counters.update(name for pair in values for name in pair)

    def _find_step(self, optimizer: KerasOptimizer, step_name: str | None, state: TrainingState) -> None:
        saved = None if step_name is None else int(self.checkpoint.read(step_name))
        state.step = saved
        if state.powers and (saved is None or not _powers_fit(state.powers, optimizer.betas, saved)):
            state.step = _steps_from_powers(state.powers, optimizer.betas)
            if not _powers_fit(state.powers, optimizer.betas, state.step):
                self.problems.append(
                    f"No number of steps gives its beta powers {_listed(state.powers)} from the betas "
                    f"{_listed(optimizer.betas)}. Give {optimizer} the betas that it had."
                )
                return
        if step_name is not None and state.step == saved:
            state.counters.add(step_name)
        elif optimizer.has_schedule and step_name is None:
            self.problems.append(
                f"{optimizer} has a schedule, and global_step is missing. Name the counter with `step`."
            )
        elif optimizer.has_schedule:
            self.problems.append(
                f"{step_name} is {saved}, but Adam took {state.step} steps, and Keras has one counter for "
                "both the schedule and the bias correction. Keep tf.compat.v1.train.AdamOptimizer."
            )


def find_step_name(checkpoint: Checkpoint, given: str | None, problems: list[str]) -> str | None:
    """The name of the step counter, if there is one."""
    if given is None:
        found = [name for name in checkpoint.names if split_number(last_part(name))[0] == "global_step"]
    else:
        found = [name for name in checkpoint.names if name == given]
    if len(found) > 1:
        problems.append(f"The step counter could be {' or '.join(found)}. Say which with `step`.")
    elif found and _is_count(checkpoint.read(found[0])):
        return found[0]
    elif found or given is not None:
        problems.append(f"It has no whole number called {given or found[0]}. Name the counter with `step`.")
    return None


def _is_count(value: Any) -> bool:
    array = np.asarray(value)
    return array.shape == () and array.dtype.kind in "iuf" and float(array).is_integer()


def _row(first: str, length: int) -> list[str]:
    stem, number = split_number(first)
    return [first] + [f"{stem}_{number + offset}" for offset in range(1, length)]


def _powers_fit(powers: list[float], betas: list[float], steps: int) -> bool:
    """TF1 starts each power at its beta, and multiplies it once a step, in float32."""
    return all(
        math.isclose(power, beta ** (steps + 1), rel_tol=2e-4, abs_tol=_VANISHED)
        for power, beta in zip(powers, betas, strict=True)
    )


def _steps_from_powers(powers: list[float], betas: list[float]) -> int:
    """Once both powers have vanished, every count that is large enough gives the same updates."""
    beta, power = max(zip(betas, powers, strict=True))
    if not 0 < beta < 1:
        return 0
    return max(round(math.log(max(power, _VANISHED / 10), beta)) - 1, 0)


def _listed(numbers: list[float]) -> str:
    return " and ".join(f"{number:.6g}" for number in numbers)
