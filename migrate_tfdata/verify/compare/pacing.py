"""Compare how the programs spend their elements, where the elements themselves are the same."""

from dataclasses import dataclass

from migrate_tfdata.verify.compare.arrays import Tolerance
from migrate_tfdata.verify.compare.steps import Step
from migrate_tfdata.verify.outcome import Difference
from migrate_tfdata.wording import counted

_SUMMARY = "a step takes another number of elements"
_ONE_PER_RUN = "in TF1 every run that needs get_next() takes a new element"


@dataclass(frozen=True)
class _Use:
    """Where each side took an element, and which of the new side's fetches the old side has too."""

    old_site: int
    new_site: int
    shared: frozenset[int]
    extra: frozenset[int]
    is_used_by_old: bool
    is_used_by_new: bool


class Pacing:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance = tolerance
        self._before: _Use | None = None

    def compare(self, old: Step, new: Step) -> Difference | None:
        before, now = self._before, self._use(old, new)
        self._before = now
        if old.takes and old.model_runs and new.model_runs and old.model_runs != new.model_runs:
            texts = [f"{len(step.takes)} taken for {counted(step.model_runs, 'run')}" for step in (old, new)]
        elif before is None or now is None or new.takes[0].number == 1:
            return None
        elif before.new_site == now.new_site and _alternate(before, now) and _alternate(now, before):
            texts = ["two runs, each with an element of its own", "one element for both"]
        elif _drops_one_of(before, now):
            texts = ["each element is used as it is taken", "two elements are taken before one is used"]
        else:
            return None
        return Difference(_SUMMARY, old.observed(texts[0]), new.observed(texts[1]), cause=_ONE_PER_RUN)

    def _use(self, old: Step, new: Step) -> _Use | None:
        if len(old.takes) != 1 or len(new.takes) != 1 or new.has("traced") or new.has("keras"):
            return None
        wanted = [value.array for value in old.having("fetched")]
        is_shared = [self._tolerance.among(value.array, wanted) for value in new.having("fetched")]
        return _Use(
            old.takes[0].event["site"],
            new.takes[0].event["site"],
            frozenset(index for index, shared in enumerate(is_shared) if shared),
            frozenset(index for index, shared in enumerate(is_shared) if not shared),
            bool(old.values),
            bool(new.values),
        )


def _alternate(one: _Use, other: _Use) -> bool:
    """The old side fetched these values from one element only, and the new side from the other too."""
    return bool(one.shared) and one.shared <= other.extra


def _drops_one_of(before: _Use, now: _Use) -> bool:
    is_one_old_step = before.old_site == now.old_site and before.is_used_by_old and now.is_used_by_old
    return (
        is_one_old_step
        and before.new_site != now.new_site
        and now.is_used_by_new
        and not before.is_used_by_new
    )
