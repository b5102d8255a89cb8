"""Name the likely cause of a difference."""

from migrate_tfdata.verify.compare.arrays import Tolerance
from migrate_tfdata.verify.compare.elements import Mismatch, is_reordering, is_swap
from migrate_tfdata.verify.compare.steps import Step, Take
from migrate_tfdata.verify.recording import Recording

_RESHUFFLE = (
    "a seeded shuffle gives a new order in each pass in TF2, and the same one after each initializer in TF1; "
    "build the dataset again for each pass, or use compat_shims.data.fresh"
)
_SEEDED_ORDER = (
    "a seeded shuffle has another order; check its seed and buffer, and where repeat() follows it, use "
    "compat_shims.data.shuffle_then_repeat"
)


def last_batch(short: Take | None, side: str) -> str | None:
    """For an element that only one side has."""
    if short is None or not short.is_short_batch:
        return None
    if side == "old":
        return "the new side drops the last, short batch; check drop_remainder"
    return "the new side keeps a last, short batch that the old side dropped; use drop_remainder=True"


def resize(old: Recording, new: Recording) -> str | None:
    def used(recording: Recording, option: str) -> set[object]:
        return {note[option] for note in recording.noted("resize")}

    if not (old.noted("resize") and new.noted("resize")):
        return None
    if used(old, "method") != used(new, "method"):
        return "the sides resize images by different methods"
    before, after = (sum(note["half_pixel_centers"] for note in side.noted("resize")) for side in (old, new))
    if before < after:
        return (
            "tf.image.resize uses half-pixel centres, and TF1 did not; use tf.compat.v1.image.resize_images"
        )
    if used(old, "align_corners") != used(new, "align_corners"):
        return "the sides resize images with different align_corners"
    return None


def of_mismatch(
    mismatch: Mismatch, next_old: Step | None, tolerance: Tolerance, resize: str | None
) -> str | None:
    old, new = mismatch.old, mismatch.new
    if new.number == 1 < old.number and (cause := last_batch(old, "old")):
        return cause
    if old.number == 1 < new.number and (cause := last_batch(new, "new")):
        return cause
    if is_swap(mismatch, tolerance):
        return "two parts of the element have changed places"
    if old.rows != new.rows and None not in (old.rows, new.rows) and _has_same_rows_shape(mismatch):
        return last_batch(new, "new") or f"the batches have another size: {old.rows} and {new.rows}"
    if resize and mismatch.path is not None and len(old.leaves[mismatch.path].shape) > 1:
        return resize
    if (
        next_old
        and new.leaves
        and all(tolerance.among(leaf, next_old.leaves) for leaf in new.leaves.values())
    ):
        return "the new side is one element ahead, so it skipped one"
    if mismatch.path is None:
        return None
    ours, theirs = old.leaves[mismatch.path], new.leaves[mismatch.path]
    if ours.dtype != theirs.dtype:
        return None
    if old.event.get("seeded"):
        return _RESHUFFLE if old.pass_number > 1 and old.number == 1 else _SEEDED_ORDER
    # A queue's size is the least that it holds, which a dataset's buffer need not equal.
    is_queue = "queue" in (old.event["kind"], new.event["kind"])
    if not is_queue and old.event["shuffles"] and new.event["shuffles"] and _sizes(old) != _sizes(new):
        return f"the shuffles' buffers have other sizes: {_sizes(old)} and {_sizes(new)}"
    if is_reordering(new, Step([old]), tolerance):
        return "the batch has the same rows in another order"
    return None


def _has_same_rows_shape(mismatch: Mismatch) -> bool:
    old, new = ([leaf.shape[1:] for leaf in take.leaves.values()] for take in (mismatch.old, mismatch.new))
    return old == new


def _sizes(take: Take) -> list[int | None]:
    return [shuffle["size"] for shuffle in take.event["shuffles"]]
