"""What a check could not see, and the reasons why a match or a difference does not count."""

from collections.abc import Iterator

from migrate_tfdata.verify.archive import OldSide
from migrate_tfdata.verify.compare.outputs import outputs
from migrate_tfdata.verify.compare.steps import place
from migrate_tfdata.verify.compare.walk import Comparison
from migrate_tfdata.verify.errors import CannotCheckError
from migrate_tfdata.verify.outcome import Baseline, Difference
from migrate_tfdata.verify.recording import PRINTED, Recording

_NUMPY_ARITHMETIC = "arithmetic on fetched values, which NumPy 2 does differently"
_MOST_DOUBTS_NAMED = 5


def baseline(version: str, is_real_tf1: bool) -> Baseline:
    if is_real_tf1:
        return Baseline(f"TensorFlow {version}", (_NUMPY_ARITHMETIC,))
    blind_spots = (
        "the exact numbers that 1.15 drew from a graph seed alone",
        "ops whose results have changed since 1.15 and that the shims do not restore",
        _NUMPY_ARITHMETIC,
    )
    return Baseline(f"compat_shims on TensorFlow {version}", blind_spots)


def not_reached(old: OldSide, new: Recording, comparison: Comparison) -> Iterator[str]:
    """What the check leaves out by design, or on the user's word."""
    model = comparison.model
    if comparison.is_limited or "limit" in (old.recording.stop, new.stop):
        yield f"the values of pipelines after their first {old.limit} elements; raise --limit to go on"
    if old.samples:
        yield "your own TFRecords: both sides read samples made from the parse spec"
    if old.pinning.skip_shuffles:
        yield "the order from shuffling queues: both sides ran unshuffled, and their buffers were compared"
    if not old.pinning.keep_graph_seed and any(note["graph_seed"] for note in old.recording.noted("pinned")):
        yield "the exact order and draws from a graph seed alone, which TF2 changes: both sides got one seed"
    for note in new.noted("skipped line"):
        yield f"the notebook's line `{note['text']}`, which was not run"
    if model is None:
        if new.noted("keras call") or any(old.recording.events("run")):
            yield "the model's variables and results"
        yield from _unseen(old, new, comparison)
    elif model.is_rewritten:
        yield "the training: Keras fits another model, with added biases, so only its data was compared"
    elif model.blurred:
        yield f"the course of {model.blurred[0].old}, which rounding alone changes"


def _unseen(old: OldSide, new: Recording, comparison: Comparison) -> Iterator[str]:
    """What leaves the verdict open, each with what to do."""
    for name, side in ("old", old.recording), ("new", new):
        for cut in (note for note in side.noted("cut") if note["before"]):
            yield (
                f"what the {name} side does from {place(cut['before'])} on, since it was still in a loop "
                f"after {cut['count']} steps; give the program fewer steps, or raise --limit or --timeout"
            )
    for note in old.recording.noted("unread"):
        yield f"the pipeline at {place(note['at'])}, which the program never read; run it so that it does"
    if new.noted("pinned") and not old.recording.noted("seeded again"):
        for note in new.noted("seeded again"):
            yield f"which draws repeat, since only the new side sets its seed again at {place(note['at'])}"
    for pipeline in comparison.uncompared:
        yield f"the pipeline at {pipeline}, which the new side reads only past the limit; raise --limit"
    for note in old.recording.noted("partial run"):
        yield f"the partial_run at {place(note['at'])}"
    if not comparison.has_same_output:
        for doubt in list(comparison.doubts())[:_MOST_DOUBTS_NAMED]:
            yield f"{doubt}; print it in the same way on both sides"


def require_full_view(old: OldSide, new: Recording, comparison: Comparison) -> None:
    model = comparison.model
    if model and model.unpaired and not model.is_rewritten:
        raise CannotCheckError(
            f"the variable {model.unpaired[0]} has no like on the other side; "
            "give both models the same variables, or compare the data alone with --partial"
        )
    if model and 2 * len(model.blurred) > len(model.courses):
        raise CannotCheckError(
            "rounding alone takes this training elsewhere, as a second run of the new side showed; "
            "give the program fewer steps, or compare the data alone with --partial"
        )
    if not (comparison.elements or comparison.count):
        raise CannotCheckError("the sides have no element or value that could be compared")
    if (awaited := comparison.values.awaited) and not comparison.has_same_output:
        raise CannotCheckError(
            f"the old side computes {awaited[0].array.describe()} at {place(awaited[0].event['at'])}, and "
            "the new side does not compute it with TensorFlow; the op was lost, or has moved to NumPy"
        )
    if old.pinning.keep_graph_seed and not old.is_real_tf1:
        raise CannotCheckError(f"{graph_seed(old)}; only --tf1-python shows which ones 1.15 took")
    if model and (unseen := next(_unseen(old, new, comparison), None)):
        raise CannotCheckError(f"cannot see {unseen}, or accept that with --partial")


def require_unsteady_output(old: Recording, again: Recording) -> None:
    """Printed numbers that differ mean nothing if they hold the time, or the like."""
    if outputs(old)[PRINTED] == outputs(again).get(PRINTED):
        raise CannotCheckError(
            "the sides fetch the same data and print other numbers, so their Python code may treat it "
            "differently; compare what they print with --logs, or accept that with --partial"
        )


def require_sure_difference(old: OldSide, comparison: Comparison, difference: Difference) -> None:
    if racing := old.recording.noted("racing threads"):
        raise CannotCheckError(f"threads race to fill the queue at {place(racing[0]['at'])}")
    pipeline = difference.old.pipeline
    if any(place(note["at"]) == pipeline for note in old.recording.noted("racing readers")):
        raise CannotCheckError(f"threads race for the elements of the pipeline at {pipeline}")
    if failed := comparison.failed_run:
        raise CannotCheckError(
            f"the old side's run at {place(failed['at'])} raises an error that the program catches, "
            "so what that run took cannot be seen"
        )


def graph_seed(old: OldSide) -> str:
    where = place(old.recording.noted("graph seed selects")[0]["at"])
    return f"the graph seed alone decides which elements are taken at {where}"
