"""Follow one variable on both sides, update by update.

Updates are compared and not values, since a wrong step is small beside a weight that many steps have built.
One side may show fewer states, as a traced loop does. Its states must then be among those of the other.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from migrate_tfdata.verify.compare.history import Sketch, Variable, length
from migrate_tfdata.verify.outcome import Difference
from migrate_tfdata.wording import counted

# An update is a small difference of large numbers, so it is less exact than they are.
_UPDATE_FACTOR, _VALUE_FACTOR = 100, 0.1
# A variable may be initialized and then restored before it is used.
_STATES_BEFORE_USE = 3
_NOISE_MARGIN = 3
_PLAIN_ERROR = 0.05


@dataclass(frozen=True)
class Departure:
    """`is_plain` says that rounding is no likely explanation."""

    difference: Difference
    taken: int
    is_plain: bool = True


class Course:
    """`nudged` is the new variable in a run that began a rounding error away, which may change as much."""

    def __init__(self, old: Variable, new: Variable, tolerance: float, nudged: Variable | None) -> None:
        self.old, self.new, self._tolerance = old, new, tolerance
        self._ours, self._theirs = (np.array([state.sketch for state in side.states]) for side in (old, new))
        self._noise = _noise(self._theirs, nudged)
        self._here = self._there = self.updates = 0
        # The errors of the updates that matched, and their lengths.
        self.error = self.way = 0.0

    @property
    def drift(self) -> float:
        """How far apart the last states that matched are, relative to their size."""
        ours = self._ours[self._here]
        return length(ours - self._theirs[self._there]) / (length(ours) or 1)

    def follow(self, old_is_cut: bool, new_is_cut: bool) -> Departure | None:
        firsts = product(*(range(min(len(side), _STATES_BEFORE_USE)) for side in (self._ours, self._theirs)))
        start = next((pair for pair in sorted(firsts, key=sum) if self._is_same_state(*pair)), None)
        if start is None:
            texts = [_shown(side[0]) for side in (self._ours, self._theirs)]
            cause = "its initializer differs, or one side does not restore it"
            return self._departure("a variable starts from other values", 0, 0, texts, cause)
        self._here, self._there = start
        while all(left := self._left()):
            steps = [(ahead, 1) for ahead in range(1, left[0] - left[1] + 2)]
            steps = steps or [(1, ahead) for ahead in range(1, left[1] - left[0] + 2)]
            if not any(self._advance(*step) for step in steps):
                return self._other_update()
        if (new_is_cut if left[0] else old_is_cut) or self._advance(*left):
            return None
        return self._other_count(*left)

    def _left(self) -> tuple[int, int]:
        return len(self._ours) - 1 - self._here, len(self._theirs) - 1 - self._there

    def _is_same_state(self, here: int, there: int) -> bool:
        return length(self._ours[here] - self._theirs[there]) <= self._tolerance * length(self._ours[here])

    def _moves(self, ours: int, theirs: int) -> tuple[Sketch, Sketch]:
        return (
            self._ours[self._here + ours] - self._ours[self._here],
            self._theirs[self._there + theirs] - self._theirs[self._there],
        )

    def _advance(self, ours: int, theirs: int) -> bool:
        before, after = self._moves(ours, theirs)
        error, way = length(after - before), length(before)
        allowed = self._tolerance * (_UPDATE_FACTOR * way + _VALUE_FACTOR * length(self._ours[self._here]))
        if error > allowed + theirs * self._noise[self._there + theirs]:
            return False
        self._here, self._there, self.updates = self._here + ours, self._there + theirs, self.updates + ours
        self.error, self.way = self.error + error, self.way + way
        return True

    def _other_update(self) -> Departure:
        before, after = self._moves(1, 1)
        factor = float(before @ after / (before @ before or 1))
        ours, theirs = self._left()
        if before.size > 1 and factor and length(after - factor * before) < 1e-4 * length(after):
            cause = f"the update is {factor:.4g} times as large; check the learning rate and the loss's scale"
        elif ours == theirs + 1:
            cause = "the new side leaves out a step"
        elif self.updates:
            cause = (
                f"{counted(self.updates, 'update')} matched; check that each step gets its own batch, since "
                "a tf.function keeps the tensors that it captured, and the optimizer's state and schedule"
            )
        else:
            cause = "the model gets other inputs or labels, or its loss or optimizer differs"
        texts = [f"changes by {_shown(move)}" for move in (before, after)]
        found = self._departure(f"a variable differs after step {self.updates + 1}", 1, 1, texts, cause)
        return Departure(
            found.difference, found.taken, length(after - before) > _PLAIN_ERROR * length(before)
        )

    def _other_count(self, ours: int, theirs: int) -> Departure:
        texts = [counted(self.updates + left, "update") for left in (ours, theirs)]
        cause = "the new side goes on training after the old side has stopped"
        if ours:
            cause = "the last steps are never trained on" if self.updates else "the new side never updates it"
        summary = f"a variable differs after step {self.updates + 1}"
        return self._departure(summary, min(ours, 1), min(theirs, 1), texts, cause)

    def _departure(self, summary: str, ours: int, theirs: int, texts: list[str], cause: str) -> Departure:
        old, new = self.old.states[self._here + ours], self.new.states[self._there + theirs]
        observed = old.observed(f"{self.old} {texts[0]}"), new.observed(f"{self.new} {texts[1]}")
        return Departure(Difference(summary, *observed, self.old.note["variable"], cause), old.taken)


def _noise(states: Sketch, nudged: Variable | None) -> Sketch:
    """For each state, the most that the nudge has changed an update by, up to the one after it."""
    errors = np.zeros(len(states) + 1)
    if nudged:
        count = min(len(states), len(nudged.states))
        apart = states[:count] - np.array([state.sketch for state in nudged.states[:count]])
        errors[1:count] = np.linalg.norm(np.diff(apart, axis=0), axis=1)
    return _NOISE_MARGIN * np.maximum.accumulate(errors)[1:]


def _shown(sketch: Sketch) -> str:
    if sketch.size > 4:
        return f"a length of about {length(sketch):.4g}"
    return " ".join(f"{value:.7g}" for value in sketch)
