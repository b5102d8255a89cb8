"""Compare how two pipelines would have mixed their elements, had the recorder not fixed their order."""

from migrate_tfdata.verify.compare.steps import Take
from migrate_tfdata.verify.outcome import Difference, Observation
from migrate_tfdata.verify.recording import Event
from migrate_tfdata.wording import counted


def compare_mixing(old: Take, new: Take) -> Difference | None:
    # A generator, or a graph that was imported, shows nothing of how it was built.
    if old.event["shuffles"] is None or new.event["shuffles"] is None:
        return None
    ours, theirs = _shuffles(old), _shuffles(new)
    is_queue = "queue" in (old.event["kind"], new.event["kind"])
    cause = _cause(ours, theirs, is_queue)
    if cause is None and new.event["racing"] and not (old.event["racing"] or ours):
        cause = "the new pipeline lets parallel calls finish in any order"
    if cause is None and new.event.get("interleaves") and not (is_queue and (old.event["racing"] or ours)):
        cause = "the new pipeline interleaves inputs that the old one read in order"
    if cause is None:
        return _compare_draws(old, new)
    return Difference("the elements are mixed differently", _observed(old), _observed(new), cause=cause)


def _compare_draws(old: Take, new: Take) -> Difference | None:
    """All random ops get one seed, so two draws look like one draw that is used twice."""
    cached = old.event.get("cached_draws"), new.event.get("cached_draws")
    if None not in cached and cached[0] != cached[1]:
        texts = [
            "repeats the random numbers of its first epoch" if count else "draws anew in each epoch"
            for count in cached
        ]
        cause = "a cache follows a random op on one side only, and freezes it"
        return Difference(
            "the pipelines draw at other times", old.observed(texts[0]), new.observed(texts[1]), cause=cause
        )
    counts = old.event.get("draws"), new.event.get("draws")
    if not all(counts) or counts[0] == counts[1] or old.event["leaves"] != new.event["leaves"]:
        return None
    return Difference(
        "the pipelines draw other random numbers",
        old.observed(counted(old.event["draws"], "random op")),
        new.observed(counted(new.event["draws"], "random op")),
        cause="parts that shared a random draw now have one each, or the other way round",
    )


def _shuffles(take: Take) -> list[Event]:
    shuffles = (shuffle for shuffle in take.event["shuffles"] if shuffle["size"] != 1)
    return sorted(shuffles, key=lambda shuffle: shuffle["size"] or 0)


def _cause(old: list[Event], new: list[Event], is_queue: bool) -> str | None:
    # A shuffle of unknown size may hold one file name, and then does nothing.
    if len(new) < sum(shuffle["size"] is not None for shuffle in old):
        return "a shuffle was lost"
    if len(old) < sum(shuffle["size"] is not None for shuffle in new):
        return "the new pipeline has a shuffle without a seed that the old one lacks"
    if any(shuffle["batches"] for shuffle in old) != any(shuffle["batches"] for shuffle in new):
        return "a shuffle moved across a batch, so one side shuffles whole batches"
    if len(old) != len(new):
        return None
    if (replays := any(shuffle["replays"] for shuffle in old)) != any(shuffle["replays"] for shuffle in new):
        fixed, reshuffling = ("old", "new") if replays else ("new", "old")
        return f"the {reshuffling} side reshuffles in each epoch, and the {fixed} side repeats its order"
    # A queue's size is the least that it holds, and a dataset's pinned order already shows its size.
    sizes = [(ours["size"], theirs["size"]) for ours, theirs in zip(old, new, strict=True)]
    if is_queue and all(None not in pair for pair in sizes) and any(theirs < ours for ours, theirs in sizes):
        return "a shuffle's buffer is smaller than what the queue kept"
    return None


def _observed(take: Take) -> Observation:
    texts = [
        f"shuffles {shuffle['size'] or 'some'} {'batches' if shuffle['batches'] else 'elements'} at a time"
        + ", in the same order again" * shuffle["replays"]
        for shuffle in _shuffles(take)
    ]
    return take.observed(
        "; ".join(texts + ["has racing calls"] * take.event["racing"]) or "has no unseeded shuffle"
    )
