"""Compare the elements of one step."""

from dataclasses import dataclass

from migrate_tfdata.verify.compare.arrays import Array, Tolerance
from migrate_tfdata.verify.compare.steps import Step, Take
from migrate_tfdata.verify.outcome import Difference


@dataclass(frozen=True)
class Mismatch:
    """`path` is None where the structures differ."""

    old: Take
    new: Take
    path: str | None

    def as_difference(self, tolerance: Tolerance, cause: str | None) -> Difference:
        if self.path is None:
            return Difference(
                "an element has another structure", self.old.observed(), self.new.observed(), cause=cause
            )
        old, new = self.old.leaves[self.path], self.new.leaves[self.path]
        what = (
            "another dtype"
            if old.dtype != new.dtype
            else "another shape"
            if old.shape != new.shape
            else "other values"
        )
        old_text, new_text = tolerance.describe_both(old, new)
        observed = self.old.observed(old_text), self.new.observed(new_text)
        return Difference(f"an element has {what}", *observed, f"element{self.path}", cause)


def pair_takes(old: Step, new: Step, tolerance: Tolerance) -> list[tuple[Take, Take]]:
    """One run takes its elements in no fixed order, so equal ones are paired first."""
    if len(old.takes) != len(new.takes) or len(old.takes) == 1:
        return [(old.takes[0], new.takes[0])]
    pairs, unpaired, left = [], [], list(new.takes)
    for take in old.takes:
        if equal := next((other for other in left if not _mismatches(take, other, tolerance)), None):
            left.remove(equal)
            pairs.append((take, equal))
        else:
            unpaired.append(take)
    return [*zip(unpaired, left, strict=True), *pairs]


def find_mismatch(
    old: Step, new: Step, pairs: list[tuple[Take, Take]], tolerance: Tolerance
) -> Mismatch | None:
    """Elements may differ where ops have only moved into the pipeline or out of it."""
    is_regrouped = len(old.takes) != len(new.takes)
    for ours, theirs in pairs:
        mismatches = _mismatches(ours, theirs, tolerance)
        if not mismatches or _is_repacked(ours, theirs, old, new, tolerance):
            continue
        if swapped := next((item for item in mismatches if is_swap(item, tolerance)), None):
            return swapped
        # A queue or a Keras call cuts the program in two at another place than a dataset does.
        kinds = {ours.event["kind"], theirs.event["kind"]}
        if is_regrouped or kinds != {"dataset"} or old.has("keras") or new.has("keras"):
            if not _same_consumption(old, new, theirs, tolerance):
                return mismatches[0]
            continue
        unexplained = [item for item in mismatches if not _is_moved_op(item, old, new, tolerance)]
        if unexplained and not _is_result_of_old_step(ours, theirs, old, new, tolerance):
            return unexplained[0]
    return None


def _mismatches(old: Take, new: Take, tolerance: Tolerance) -> list[Mismatch]:
    if old.paths != new.paths:
        return [] if _is_enumerated(old, new, tolerance) else [Mismatch(old, new, None)]
    both = [path for path in old.leaves if path in new.leaves]
    return [
        Mismatch(old, new, path) for path in both if not tolerance.same(old.leaves[path], new.leaves[path])
    ]


def _is_enumerated(old: Take, new: Take, tolerance: Tolerance) -> bool:
    """`Dataset.enumerate` takes the place of a step counter."""
    counter = new.leaves.get("[0]")
    if new.paths != ["[0]", *(f"[1]{path}" for path in old.paths)] or not counter or counter.shape:
        return False
    is_count = counter.dtype == "int64" and counter.values[0] in (new.number - 1, new.number)
    return is_count and all(
        tolerance.same(leaf, new.leaves[f"[1]{path}"]) for path, leaf in old.leaves.items()
    )


def is_swap(mismatch: Mismatch, tolerance: Tolerance) -> bool:
    if mismatch.path is None:
        return False
    old, new = mismatch.old.leaves, mismatch.new.leaves
    return any(
        tolerance.same(old[mismatch.path], new[other]) and tolerance.same(old[other], new[mismatch.path])
        for other in old.keys() & new.keys()
    )


def is_reordering(take: Take, old: Step, tolerance: Tolerance) -> bool:
    """Whether a part of the new side's batch has rows that the old side has too, in another order."""
    unknown = [leaf for leaf in take.leaves.values() if not tolerance.among(leaf, old.known)]
    known = [array.sorted_rows() for array in old.known]
    return any(rows in known for leaf in unknown if (rows := leaf.sorted_rows()))


def _is_repacked(ours: Take, theirs: Take, old: Step, new: Step, tolerance: Tolerance) -> bool:
    """The old program took the element apart and packed it anew, and now the last `map` does so."""
    if ours.event.get("whole") or not theirs.event.get("repacked"):
        return False
    if not all(tolerance.among(leaf, old.known) for leaf in theirs.leaves.values()):
        return False
    if ours.paths != theirs.paths:
        return not old.values or _uses_are_covered(old, new, tolerance)
    # Parts that only changed places must still be used in the same order.
    return _are_same(_used(old), _used(new), tolerance)


def _is_result_of_old_step(ours: Take, theirs: Take, old: Step, new: Step, tolerance: Tolerance) -> bool:
    """Ops moved into a `map`, which hands on its results in an order of its own."""
    computed = _computed(old, tolerance)
    if ours.event.get("whole") or not any(tolerance.among(leaf, computed) for leaf in theirs.leaves.values()):
        return False
    if not all(tolerance.among(leaf, old.known) for leaf in theirs.leaves.values()):
        return False
    # Parts that could be taken for each other must still be used in the same order.
    before, after = (sorted(_used(step), key=lambda array: (array.dtype, array.shape)) for step in (old, new))
    return _are_same(before, after, tolerance)


def _used(step: Step) -> list[Array]:
    return [value.array for value in step.having("fetched", "input", "target") if value.has("data")]


def _are_same(before: list[Array], after: list[Array], tolerance: Tolerance) -> bool:
    return len(before) == len(after) > 0 and all(map(tolerance.same, before, after))


def _computed(step: Step, tolerance: Tolerance) -> list[Array]:
    return [value.array for value in step.values if not tolerance.among(value.array, step.leaves)]


def _uses_are_covered(old: Step, new: Step, tolerance: Tolerance) -> bool:
    used = [value for value in old.values if value.has("data") and value.role != "held"]
    return bool(used) and all(tolerance.among(value.array, new.known) for value in used)


def _same_consumption(old: Step, new: Step, take: Take, tolerance: Tolerance) -> bool:
    if _uses_are_covered(old, new, tolerance):
        return True
    # Keras casts what it is given.
    same = tolerance.same_numbers if new.has("keras") and old.having("given") else tolerance.same
    return all(any(same(known, leaf) for known in old.known) for leaf in take.leaves.values())


def _is_moved_op(mismatch: Mismatch, old: Step, new: Step, tolerance: Tolerance) -> bool:
    ours, theirs = mismatch.old.leaves, mismatch.new.leaves
    paths = [mismatch.path] if mismatch.path is not None else [*ours, *theirs]
    moved_in = any(
        tolerance.among(theirs[path], _computed(old, tolerance)) for path in paths if path in theirs
    )
    moved_out = any(tolerance.among(ours[path], _computed(new, tolerance)) for path in paths if path in ours)
    if not any(value.has("data") for value in old.values):
        return moved_out
    return (moved_in or moved_out) and _uses_are_covered(old, new, tolerance)
