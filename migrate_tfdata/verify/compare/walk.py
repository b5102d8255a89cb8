"""Go through two recordings side by side, a step at a time, until they differ."""

from collections.abc import Iterator
from dataclasses import replace

from migrate_tfdata.verify.compare import causes
from migrate_tfdata.verify.compare.arrays import Tolerance
from migrate_tfdata.verify.compare.elements import Mismatch, find_mismatch, is_reordering, pair_takes
from migrate_tfdata.verify.compare.mixing import compare_mixing
from migrate_tfdata.verify.compare.models import ModelComparison
from migrate_tfdata.verify.compare.outputs import differing_outputs, outputs, prints_other_numbers
from migrate_tfdata.verify.compare.pacing import Pacing
from migrate_tfdata.verify.compare.steps import Step, Steps, place
from migrate_tfdata.verify.compare.values import ValueComparison
from migrate_tfdata.verify.outcome import Difference, Observation
from migrate_tfdata.verify.recording import PRINTED, Event, Recording

# What a trained model has computed is less exact than data, and is often rounded for the reader.
_MODEL_OUTPUT_FACTOR = 100


class Comparison:
    """`elements` counts those that matched. A side that was cut short is compared as far as it came."""

    def __init__(
        self, old: Recording, new: Recording, tolerance: float, model: ModelComparison | None
    ) -> None:
        self._recordings, self.model = (old, new), model
        self._old, self._new = Steps(old), Steps(new)
        self._tolerance = Tolerance(tolerance)
        self._pacing = Pacing(self._tolerance)
        self._confirmed_runs = model.confirmed_runs() if model else None
        is_trained_alike = bool(model and model.is_trained_alike)
        self.values = ValueComparison(self._tolerance, self._confirmed_runs, is_trained_alike)
        self.elements = 0
        self.is_limited = False
        # For each pipeline of the old side, whether any of its elements was compared.
        self._pipelines: dict[str, bool] = {}
        # A run of the old side that failed just before the difference.
        self.failed_run: Event | None = None
        # One side may feed arrays where the other has a pipeline. Then the model alone can tell.
        has_pipeline = [any(side.events("take")) for side in (old, new)]
        self._is_fed = (
            is_trained_alike and has_pipeline[0] != has_pipeline[1] and not old.noted("queue shuffle")
        )
        self.difference = None if self._is_fed else self._first_difference()
        is_inexact = model and any(course.drift for course in model.courses)
        is_whole = old.stop == new.stop == "finished" and any(old.events("output"))
        loose = Tolerance(tolerance * (_MODEL_OUTPUT_FACTOR if is_inexact else 1))
        self.files = differing_outputs(old, new, loose) if is_whole else {}
        is_printed = is_whole and outputs(old)[PRINTED]["words"]["strings"]
        self.has_same_output = not self.files.pop(PRINTED, None) and bool(is_printed or self.files)
        # What the programs do with fetched values in NumPy shows nowhere else.
        is_shown = bool(model and is_whole and self.values.has_fetched_data and not is_trained_alike)
        self.prints_other_numbers = is_shown and not self.has_same_output and prints_other_numbers(old, new)

    @property
    def count(self) -> int:
        """How many values matched, beside the elements."""
        of_model = self.model.updates + self.model.results.count if self.model else 0
        return self.values.count + of_model + list(self.files.values()).count(None)

    @property
    def uncompared(self) -> list[str]:
        return [pipeline for pipeline, is_compared in self._pipelines.items() if not is_compared]

    def doubts(self) -> Iterator[str]:
        yield from self.values.doubts
        old, new = (
            any(note["mode"] != "train" or note["validates"] for note in side.noted("keras call"))
            for side in self._recordings
        )
        # Keras shows no results, but all that it is given.
        if self.model and self.model.results.missing and (self._is_fed or not new):
            where = place(self.model.results.missing[0].event["at"])
            yield f"the model's result at {where}, which the new side does not show"
        if self._is_fed and old:
            yield "the data that Keras evaluates or predicts on"
        for note in (note for side in self._recordings for note in side.noted("keras sequence")):
            if not (note.get("trains") and self.model and self.model.is_trained_alike):
                yield "the batches of a Keras Sequence"

    def _first_difference(self) -> Difference | None:
        old, new = self._old.pop(), self._new.pop()
        while not (difference := self._compare(old, new)):
            self.elements += 0 if old.has("skipped") or new.has("skipped") else len(old.takes)
            self.failed_run = old.failed_run
            self._skip_what_nobody_used(old, new)
            old, new = Step(), Step()
            while not _are_level(old, new):
                behind, steps = (old, self._old) if len(old.takes) <= len(new.takes) else (new, self._new)
                if steps.peek() is None:
                    return self._surplus(old, new, is_old_over=steps is self._old)
                behind.extend(steps.pop())
        return difference

    def _compare(self, old: Step, new: Step) -> Difference | None:
        is_skipped = old.has("skipped") or new.has("skipped")
        for pipeline in (str(place(take.event["pipeline"])) for take in old.takes):
            self._pipelines[pipeline] = self._pipelines.get(pipeline) or not is_skipped
        if is_skipped:
            self.is_limited = True
            return None
        resize = causes.resize(*self._recordings)
        if old.takes:
            pairs = pair_takes(old, new, self._tolerance)
            is_level = len(old.takes) == len(new.takes)
            starts = (pair for pair in pairs if is_level and 1 in (pair[0].number, pair[1].number))
            mixing = next(filter(None, (compare_mixing(*pair) for pair in starts)), None)
            mismatch = find_mismatch(old, new, pairs, self._tolerance)
            if mismatch and not self._is_undone_in_model(mismatch, old):
                cause = causes.of_mismatch(mismatch, self._old.peek(), self._tolerance, resize)
                return mismatch.as_difference(self._tolerance, mixing.cause if mixing else cause or resize)
            if mixing:
                return mixing
        difference = self.values.compare(old, new) or self._pacing.compare(old, new)
        return difference and replace(difference, cause=difference.cause or resize)

    def _is_undone_in_model(self, mismatch: Mismatch, old: Step) -> bool:
        """If the model ends alike, an op has only moved between the pipeline and the step."""
        is_confirmed = mismatch.old.event.get("run") in (self._confirmed_runs or ())
        is_fetched = any(value.has("data") for value in old.having("fetched"))
        return is_confirmed and not is_fetched and not is_reordering(mismatch.new, old, self._tolerance)

    def _skip_what_nobody_used(self, old: Step, new: Step) -> None:
        """Skip elements that the new side took and dropped, where the old side's loop had ended."""
        # A run over several iterators fails as a whole. Eager code has taken from some of them by then.
        for count in () if new.ended else range(1, old.lost + 1):
            if (step := self._new.peek(count - 1)) and step.ended:
                for _ in range(count):
                    self._new.pop()
                break
        # A `for` loop takes an element before its body can break.
        last, after, upcoming = self._new.peek(), self._new.peek(1), self._old.peek()
        if last and last.has("loop") and not last.ended and new.uses_element and not last.uses_element:
            take = last.takes[0]
            is_last_of_pass = not after or after.takes[0].event["pass"] != take.event["pass"]
            if is_last_of_pass and take.number > 1 and (not upcoming or self._differ(upcoming, last)):
                self._new.pop()

    def _differ(self, old: Step, new: Step) -> bool:
        return bool(find_mismatch(old, new, pair_takes(old, new, self._tolerance), self._tolerance))

    def _surplus(self, old: Step, new: Step, is_old_over: bool) -> Difference | None:
        if self._recordings[not is_old_over].stop != "finished":
            return None
        over, going = (self._old, self._new) if is_old_over else (self._new, self._old)
        begun, done = (new, old) if is_old_over else (old, new)
        ahead = going.peek()
        takes = begun.takes[len(done.takes) :] or (ahead.takes if ahead else [])
        if not takes:
            return None
        text = "took no more elements"
        nothing = over.last_take.observed(f"{text} after this one") if over.last_take else Observation(text)
        if is_old_over:
            cause = causes.last_batch(takes[0], "new")
            return Difference("the new side takes more elements", nothing, takes[0].observed(), cause=cause)
        cause = causes.last_batch(takes[0], "old")
        return Difference("the new side takes fewer elements", takes[0].observed(), nothing, cause=cause)


def _are_level(old: Step, new: Step) -> bool:
    """Both have taken as many elements, or one took from a zip what the other took from several pipelines."""
    if not (old.takes and new.takes):
        return False
    if len(old.takes) == len(new.takes):
        return True
    one, several = sorted((old, new), key=lambda step: len(step.takes))
    is_apart = len({take.event["pass"] for take in several.takes}) == len(several.takes)
    return (
        len(one.takes) == 1
        and is_apart
        and len(one.takes[0].paths) == sum(len(take.paths) for take in several.takes)
    )
