"""Say what a verdict does not cover."""

from migrate_tfdata.verify.archive import OldSide
from migrate_tfdata.verify.compare.steps import place
from migrate_tfdata.verify.compare.walk import Comparison
from migrate_tfdata.verify.outcome import Baseline
from migrate_tfdata.verify.recording import Recording

_MOST_LINES_NAMED = 5


def shim_baseline(version: str) -> Baseline:
    return Baseline(
        f"compat_shims on TensorFlow {version}",
        (
            "the exact numbers that 1.15 drew from a graph seed alone",
            "ops whose results have changed since 1.15 and that the shims do not restore",
            "arithmetic on fetched values, which NumPy 2 does differently",
        ),
    )


def tf1_baseline(version: str) -> Baseline:
    return Baseline(
        f"TensorFlow {version}", ("arithmetic on fetched values, which NumPy 2 does differently",)
    )


def not_reached(old: OldSide, new: Recording, comparison: Comparison) -> tuple[str, ...]:
    def noted(name: str) -> list[dict[str, str]]:
        return old.recording.noted(name) + new.noted(name)

    gaps = []
    if "limit" in (old.recording.stop, new.stop):
        gaps.append(
            f"whatever the programs do after their first {old.limit} elements; raise --limit to go on"
        )
    if old.samples:
        gaps.append("your own TFRecords: both sides read samples made from the parse spec")
    if old.pinning.skip_shuffles:
        gaps.append(
            "the order from shuffling queues: both sides ran unshuffled, and their buffers were compared"
        )
    if not old.pinning.keep_graph_seed and any(note["graph_seed"] for note in old.recording.noted("pinned")):
        gaps.append(
            "the exact order and draws from a graph seed alone, which TF2 changes: both sides got one seed"
        )
    if lines := list(comparison.values.unseen)[:_MOST_LINES_NAMED]:
        gaps.append(f"values that the old side uses at {', '.join(lines)}, and the new side does not show")
    if lines := list(comparison.values.extra)[:_MOST_LINES_NAMED]:
        gaps.append(
            f"what the new side computes from the values that the old side fetches at {', '.join(lines)}"
        )
    if lines := list(comparison.values.reordered)[:_MOST_LINES_NAMED]:
        gaps.append(
            f"whether the tuple taken at {', '.join(lines)} is unpacked rightly: "
            "the new side reads its parts in another order"
        )
    if comparison.overflowed:
        gaps.append("some values of a step that has too many")
    if noted("keras sequence"):
        gaps.append("the batches of a Keras Sequence")
    gaps += [f"a partial_run at {place(note['at'])}" for note in old.recording.noted("partial run")]
    return tuple(gaps)
