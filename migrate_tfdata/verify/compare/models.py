"""Judge a model by where it goes: its variables at each step, and its results."""

from migrate_tfdata.verify.compare.history import History, Variable
from migrate_tfdata.verify.compare.results import Results
from migrate_tfdata.verify.compare.steps import place
from migrate_tfdata.verify.compare.updates import Course, Departure
from migrate_tfdata.verify.outcome import Difference, Observation
from migrate_tfdata.verify.recording import Recording

# Results may differ by this many times as much as the variables have come to.
_DRIFT_FACTOR = 10
_BLURRING_ERROR = 0.1


class ModelComparison:
    """`nudged` is a second run of the new side, whose variables began a rounding error away."""

    def __init__(self, old: Recording, new: Recording, tolerance: float, nudged: Recording | None) -> None:
        self._old, self._new, self._tolerance = History(old), History(new), tolerance
        self._nudged = History(nudged) if nudged else None
        self.courses: list[Course] = []
        self._departures: list[Departure] = []
        # The variables that are trained on one side and have no like on the other.
        self.unpaired: list[Variable] = []
        self._pair()
        self.is_same = not (self._departures or self.unpaired)
        drift = max((course.drift for course in self.courses), default=0)
        self.results = Results(self._old, self._new, max(tolerance, _DRIFT_FACTOR * drift), self._nudged)
        self.is_rewritten = self._is_rewritten_in_keras()
        self.difference = None if self.unpaired else self._first_difference()

    @property
    def updates(self) -> int:
        return sum(course.updates for course in self.courses)

    @property
    def is_trained_alike(self) -> bool:
        return self.is_same and any(course.updates and course.old.is_trained for course in self.courses)

    @property
    def blurred(self) -> list[Course]:
        """The variables that match only because rounding alone moves them as far."""
        return [
            course for course in self.courses if self._nudged and course.error > _BLURRING_ERROR * course.way
        ]

    @property
    def may_be_rounding(self) -> bool:
        if self._departures:
            is_any_right = any(course.updates for course in self.courses)
            is_any_plain = any(departure.is_plain for departure in self._departures)
            return not self.unpaired and (is_any_right or not is_any_plain)
        return bool(self.difference) and any(course.drift for course in self.courses)

    def confirmed_runs(self) -> set[int]:
        """The old side's runs whose effects the new side has too, so that it must have had their data."""
        if not self.is_same:
            return set()
        trained = (course.old for course in self.courses if course.old.is_trained)
        runs = {state.event["run"] for variable in trained for state in variable.states[1:]}
        return (runs | self.results.confirmed_runs) - {None}

    def _pair(self) -> None:
        """The recorder has proposed partners. Of two with one shape, it may have taken the wrong one."""
        proposed = {variable.note["partner"]: variable for variable in self._new.variables}
        spare, failed = list(self._new.variables), {}
        for old in self._old.variables:
            new = proposed.get(old.note["number"])
            if new and not (departure := self._follow(old, new)):
                spare.remove(new)
            elif new or old.is_trained:
                failed[old] = departure if new else None
        for old, departure in failed.items():
            others = (
                new for new in spare if new.shape == old.shape and new.note["partner"] != old.note["number"]
            )
            if other := next((new for new in others if not self._follow(old, new)), None):
                spare.remove(other)
            elif departure:
                self._departures.append(departure)
            else:
                self.unpaired.append(old)
        # If all of the old side's variables match, further ones have changed nothing.
        if self._departures:
            self.unpaired += [new for new in spare if new.is_trained and new.note["partner"] is None]

    def _follow(self, old: Variable, new: Variable) -> Departure | None:
        index = self._new.variables.index(new)
        is_alike = self._nudged and len(self._nudged.variables) == len(self._new.variables)
        course = Course(
            old, new, self._tolerance, self._nudged.variables[index] if self._nudged and is_alike else None
        )
        departure = course.follow(self._old.recording.stop == "limit", self._new.recording.stop == "limit")
        if not departure:
            self.courses.append(course)
        return departure

    def _is_rewritten_in_keras(self) -> bool:
        """Keras fits the same layers with biases added. That is another model, but its data is seen."""
        old, new = (side.recording.noted("keras call") for side in (self._old, self._new))
        are_biases = all(
            variable in self._new.variables and variable.note["variable"].endswith("bias")
            for variable in self.unpaired
        )
        # Biases start at zero, so the first loss is still the old one.
        starts_alike = self.results.count or not any(state.event.get("trains") for state in self._old.results)
        return bool(self.unpaired and are_biases and starts_alike and new and not old and self._old.taken)

    def _first_difference(self) -> Difference | None:
        old, new = (side.recording.noted("keras shuffle") for side in (self._old, self._new))
        if bool(old) != bool(new):
            ours, theirs = [
                Observation("fit shuffles its arrays", used_at=place(notes[0]["at"]))
                if notes
                else Observation("Keras shuffles nothing")
                for notes in (old, new)
            ]
            return Difference(
                "the examples are mixed differently", ours, theirs, cause="check the shuffle argument"
            )
        if self._departures:
            return min(self._departures, key=lambda departure: departure.taken).difference
        return self.results.difference
