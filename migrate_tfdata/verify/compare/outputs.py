"""Compare the data files that the programs wrote, and what they printed."""

from migrate_tfdata.verify.compare.arrays import Array, Tolerance
from migrate_tfdata.verify.outcome import Difference, Observation
from migrate_tfdata.verify.recording import PRINTED, Event, Recording


def outputs(recording: Recording) -> dict[str, Event]:
    """For each file, its named parts."""
    return {event["path"]: event["parts"] for event in recording.events("output")}


def differing_outputs(old: Recording, new: Recording, tolerance: Tolerance) -> dict[str, Difference | None]:
    """For each of the old side's outputs, and each further file of records, how the new side's differs."""
    ours, theirs = outputs(old), outputs(new)
    added = [path for path, parts in theirs.items() if "number of records" in parts and path not in ours]
    return {path: _compare(path, ours.get(path), theirs.get(path), tolerance) for path in [*ours, *added]}


def _compare(path: str, old: Event | None, new: Event | None, tolerance: Tolerance) -> Difference | None:
    summary = "the programs print other text" if path == PRINTED else "a written file differs"
    if old is None or new is None:
        return Difference(
            summary, *(Observation("written" if side else "not written") for side in (old, new)), path
        )
    for name in {**old, **new}:
        if name not in old or name not in new:
            seen = (Observation("present" if name in side else "missing") for side in (old, new))
            return Difference(summary, *seen, f"{path}: {name}")
        if not tolerance.same(before := Array(old[name]), after := Array(new[name])):
            return Difference(
                summary, *map(Observation, tolerance.describe_both(before, after)), f"{path}: {name}"
            )
    return None
