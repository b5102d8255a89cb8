"""Compare the data files that the programs wrote, and what they printed."""

import math

from migrate_tfdata.verify.compare.arrays import Array, Tolerance
from migrate_tfdata.verify.outcome import Difference, Observation
from migrate_tfdata.verify.recording import PRINTED, Event, Recording

_PRINTED_TOLERANCE = 1e-3


def outputs(recording: Recording) -> dict[str, Event]:
    """For each file, its named parts."""
    return {event["path"]: event["parts"] for event in recording.events("output")}


def differing_outputs(old: Recording, new: Recording, tolerance: Tolerance) -> dict[str, Difference | None]:
    """For each of the old side's outputs, and each further file of records, how the new side's differs."""
    ours, theirs = outputs(old), outputs(new)
    added = [path for path, parts in theirs.items() if "number of records" in parts and path not in ours]
    return {path: _compare(path, ours.get(path), theirs.get(path), tolerance) for path in [*ours, *added]}


def prints_other_numbers(old: Recording, new: Recording) -> bool:
    """Whether the new side prints as many numbers but other ones, or only some of the old side's."""
    ours, theirs = (Array(outputs(side)[PRINTED]["numbers"]).values.tolist() for side in (old, new))
    remaining = iter(ours)
    is_among = all(
        any(math.isclose(number, other, rel_tol=_PRINTED_TOLERANCE, abs_tol=1e-6) for other in remaining)
        for number in theirs
    )
    return not is_among if len(ours) == len(theirs) else is_among and bool(theirs)


def _compare(path: str, old: Event | None, new: Event | None, tolerance: Tolerance) -> Difference | None:
    def difference(feature: str, ours: str, theirs: str) -> Difference:
        return Difference("a written file differs", Observation(ours), Observation(theirs), feature)

    if old is None or new is None:
        return difference(path, *("written" if side else "not written" for side in (old, new)))
    for name in {**old, **new}:
        if name not in old or name not in new:
            return difference(
                f"{path}: {name}", *("present" if name in side else "missing" for side in (old, new))
            )
        if not tolerance.same(before := Array(old[name]), after := Array(new[name])):
            return difference(f"{path}: {name}", *tolerance.describe_both(before, after))
    return None
