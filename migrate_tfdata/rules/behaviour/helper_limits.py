"""Where the helpers that keep an order cannot stand in for what TensorFlow 1.15 did."""

from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import TEXT, UNKNOWN, Dataset, leaves
from migrate_tfdata.rules.behaviour.pipelines import refusal
from migrate_tfdata.symbols.curated import names

_FUSION_OPTIONS = names("apply_default_optimizations shuffle_and_repeat_fusion")
_READERS = names("CsvDataset FixedLengthRecordDataset TFRecordDataset TextLineDataset")
# The shuffle's buffer can be saved if its elements are small tensors of one shape, as these are.
_SAVED_STAGES = _READERS | names("range repeat shard skip take")


def is_length_asked(trace: Trace, stage: Dataset) -> bool:
    """Whether the program asks for the length of this stage or of a later one."""
    return any(stage in last.upstream() for _, last in trace.length_questions)


def check_fused_shuffle(trace: Trace, shuffle: Dataset, is_converted: bool) -> None:
    before = shuffle.upstream()[1:]
    if _saves_an_iterator(trace) and not all(stage.op in _SAVED_STAGES for stage in before):
        reason = "the position of this seeded shuffle and repeat cannot be saved in TF2"
        raise refusal(
            shuffle, f"{reason}; put `.prefetch(1)` between `shuffle` and `repeat`", needs_person=True
        )
    if _rewrites_its_file(trace, before):
        reason = (
            "this seeded shuffle and repeat reads ahead in TF2, and the program writes its file meanwhile"
        )
        raise refusal(
            shuffle, f"{reason}; put `.prefetch(1)` between `shuffle` and `repeat`", needs_person=True
        )

    # The shim fuses the two when it makes a graph's iterator. Until then the dataset is as it was written.
    is_fused_at_once = shuffle.op == "shuffle_and_repeat" or trace.is_eager
    is_optional = shuffle.op != "shuffle_and_repeat" and _may_turn_fusion_off(trace, shuffle)
    if is_optional and (is_converted or is_fused_at_once):
        reason = "an option decided whether this seeded shuffle was fused with its `repeat`, and so its order"
        remedy = (
            "; use `shuffle_and_repeat`, or put `.prefetch(1)` between the two" if is_fused_at_once else ""
        )
        raise refusal(shuffle, reason + remedy, needs_person=is_fused_at_once)
    if is_length_asked(trace, shuffle) and (is_converted or is_fused_at_once):
        reason = "a seeded shuffle and repeat with the order of 1.15 has no known length in TF2"
        remedy = "; ask for the length before the shuffle" if is_fused_at_once else ""
        raise refusal(shuffle, reason + remedy, needs_person=is_fused_at_once)


def _saves_an_iterator(trace: Trace) -> bool:
    return any(
        api.name.endswith("make_saveable_from_iterator")
        for module in trace.modules
        for api, _ in module.tensorflow_uses
    )


def _may_turn_fusion_off(trace: Trace, shuffle: Dataset) -> bool:
    with_options = (stage for stage in trace.datasets if stage.op == "with_options")
    is_given = any(shuffle in stage.upstream() or stage in shuffle.upstream() for stage in with_options)
    return is_given and not _FUSION_OPTIONS.isdisjoint(trace.attribute_stores)


def _rewrites_its_file(trace: Trace, before: list[Dataset]) -> bool:
    reads = [run.site for run in trace.runs if run.reads]
    paths = {
        path
        for stage in before
        if stage.op in _READERS and stage.arguments
        for path in leaves(next(iter(stage.arguments.values())).value)
    } - {*TEXT, *UNKNOWN}
    reading_loops = {loop for read in reads for loop in read.loops}
    return any(
        not paths.isdisjoint(written)
        and (not reading_loops.isdisjoint(site.loops) or reads[0].time < site.time < reads[-1].time)
        for site, written in trace.file_writes
        if paths and reads and site.time > before[-1].site.time
    )
