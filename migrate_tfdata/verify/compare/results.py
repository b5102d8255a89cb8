"""Look for each loss, metric and prediction of the old side among those of the new side, in order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import groupby

from migrate_tfdata.verify.compare.history import History, State, length
from migrate_tfdata.verify.outcome import Difference
from migrate_tfdata.verify.recorder.encoding import squeezed

_FURTHEST_AHEAD = 500
_NOISE_MARGIN = 3


class Results:
    def __init__(self, old: History, new: History, tolerance: float, nudged: History | None) -> None:
        self._old, self._new, self._tolerance = old, new, tolerance
        self._noise = _noise(new, nudged)
        self._clock = [state.taken for state in new.results]
        # A loss that has fallen to almost nothing is as exact as it was at its largest.
        self._largest: dict[str, float] = defaultdict(float)
        self.count = 0
        # The old side's runs whose results were found, and would not have been by chance.
        self.confirmed_runs: set[int] = set()
        self.missing: list[State] = []
        self.difference = self._first_difference()

    def _first_difference(self) -> Difference | None:
        start = 0
        for run, group in groupby(self._old.results, lambda state: state.event.get("run") or id(state)):
            wanted = [state for state in group if not state.event.get("held")]
            if self._new.recording.stop == "limit" and self._is_beyond_new(wanted, start):
                break
            candidates = self._candidates(wanted[0], start) if wanted else range(0)
            found = {state: self._find(state, candidates) for state in wanted}
            matches = [index for index in found.values() if index is not None]
            for state in (state for state in wanted if found[state] is None):
                if other := self._in_place_of(state, [index for index in candidates if index not in matches]):
                    return _difference(state, other)
                if state.event["data"] and not state.event.get("trains"):
                    self.missing.append(state)
            if len(matches) == len(wanted) and any(map(_is_telling, wanted)):
                self.confirmed_runs.add(run)
            self.count += len(matches)
            start = max(matches, default=start - 1) + 1
        return None

    def _is_beyond_new(self, wanted: list[State], start: int) -> bool:
        return start == len(self._clock) or any(0 < self._new.taken < state.taken for state in wanted)

    def _candidates(self, state: State, start: int) -> range:
        """Where both sides take the same elements, a result belongs to the step of its element."""
        if self._old.taken == self._new.taken > 0:
            first, end = bisect_left(self._clock, state.taken), bisect_right(self._clock, state.taken)
            return range(start if first < start < end else first, end)
        return range(start, min(start + _FURTHEST_AHEAD, len(self._clock)))

    def _find(self, state: State, candidates: range) -> int | None:
        line, size = str(state.event["at"]), length(state.sketch)
        self._largest[line] = max(self._largest[line], size)
        allowed = self._tolerance * max(size, 0.01 * self._largest[line])
        for index in candidates:
            other = self._new.results[index]
            if _is_alike(state, other):
                noise = self._noise.get(str(other.event["at"]), 0) * size
                if length(state.sketch - other.sketch) <= allowed + noise:
                    return index
        return None

    def _in_place_of(self, state: State, candidates: list[int]) -> State | None:
        others = (self._new.results[index] for index in candidates)
        fetched = (other for other in others if not other.event.get("held") and _is_alike(state, other))
        return next((other for other in fetched if other.event["data"] == state.event["data"]), None)


def _is_alike(one: State, other: State) -> bool:
    return squeezed(one.event["shape"]) == squeezed(other.event["shape"])


def _is_telling(state: State) -> bool:
    """An accuracy or a count can be equal for other data. It is a fraction with a small denominator."""
    first = abs(float(state.sketch[0])) if state.sketch.size else 0.0
    return state.sketch.size > 1 or all(
        abs(first * rows - round(first * rows)) > 1e-5 for rows in range(1, 513)
    )


def _noise(new: History, nudged: History | None) -> dict[str, float]:
    """For each line, the most that the nudge has changed its results by, relative to their size."""
    noise: dict[str, float] = defaultdict(float)
    for state, other in zip(new.results, nudged.results if nudged else (), strict=False):
        if _is_alike(state, other) and (size := length(state.sketch)):
            line = str(state.event["at"])
            noise[line] = max(noise[line], _NOISE_MARGIN * length(state.sketch - other.sketch) / size)
    return noise


def _difference(old: State, new: State) -> Difference:
    def shown(state: State) -> str:
        after = f" after element {state.taken}" if state.taken else ""
        if state.sketch.size > 6:
            return f"{state.event['shape']} with a length of about {length(state.sketch):.7g}{after}"
        return " ".join(f"{value:.7g}" for value in state.sketch) + after

    return Difference(
        "a result of the model differs",
        old.observed(shown(old)),
        new.observed(shown(new)),
        cause="the model gets other inputs or labels here, or computes something else from them",
    )
