"""Stages that read ahead, interleave or look up differently in TF2."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass
from migrate_tfdata.analysis.tensorflow.iterators import dataset_argument
from migrate_tfdata.analysis.trace import Site, Trace
from migrate_tfdata.analysis.values import Const, Dataset, Tensor, atoms, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.behaviour.late_files import may_get_its_file_later
from migrate_tfdata.rules.behaviour.read_ahead import harm_of_reading_ahead

_STOPPING = frozenset(["StopIteration", "__next__", "next"])
_IDLE_ARGUMENTS = {"repeat": 1, "shard": 1, "skip": 0, "take": -1}


def refusal(stage: Dataset, reason: str, needs_person: bool = False) -> RefusalError:
    code = Code.DATA_WOULD_DIFFER if needs_person else Code.SHIMMED
    return RefusalError(stage.site.frame.module, stage.site.node, reason, code)


def _is_converted(drafts: Mapping[Module, Draft], site: Site) -> bool:
    return site.frame.module in drafts and drafts[site.frame.module].converts(site.node)


def constant(stage: Dataset, parameter: str, default: object = None) -> object:
    """An argument's value, or Ellipsis if that is known only at run time."""
    if parameter not in stage.arguments:
        return default
    known = only(stage.arguments[parameter].value, Const)
    return known.value if known else Ellipsis


def is_idle(stage: Dataset) -> bool:
    """Whether a stage passes on all its elements, once."""
    first = next(iter(stage.arguments), "")
    return stage.op in _IDLE_ARGUMENTS and constant(stage, first) == _IDLE_ARGUMENTS[stage.op]


def downstream(trace: Trace, stage: Dataset) -> list[Dataset]:
    return [after for after in trace.datasets if after is not stage and stage in after.upstream()]


def keep_pipeline_behaviour(
    trace: Trace, drafts: Mapping[Module, Draft], passes: list[Pass]
) -> Iterator[RefusalError]:
    interleaves = {
        stage.site.node: stage
        for stage in trace.datasets
        if stage.op == "interleave" and _is_converted(drafts, stage.site)
    }
    for stage in interleaves.values():
        _fix_cycle_length(drafts[stage.site.frame.module], stage)

    counts = {
        given.node: stage
        for stage in trace.datasets
        if (given := stage.arguments.get("num_parallel_calls")) and given.node
        if any(tensor.dtype != "int64" for tensor in atoms(given.value, Tensor))
        if stage.op in ("interleave", "map") and _is_converted(drafts, stage.site)
    }
    for count, stage in counts.items():
        _widen_parallel_calls(drafts[stage.site.frame.module], count)

    lasts = {
        last.site.node: (last, harm)
        for one in passes
        for last in one.datasets
        if (harm := harm_of_reading_ahead(trace, last)) and _is_converted(drafts, last.site)
    }
    for node, (last, harm) in lasts.items():
        draft = drafts[last.site.frame.module]
        draft.edits.append(draft.text.edit(node, node, f".apply({draft.helper('without_read_ahead')})"))
        # A `repeat` that was fused away left a statement with nothing in it.
        draft.restructuring.removed.discard(draft.syntax.statement_of(node))
        draft.explain(node, Code.SAME_ORDER, harm)

    for stage in trace.datasets:
        if stage.op == "map" and _is_converted(drafts, stage.site) and _may_stop_the_data(stage):
            yield refusal(
                stage, "a `StopIteration` in this stage's Python code ended the data, and is an error in TF2"
            )

    for site in trace.eager_iterators:
        if _is_converted(drafts, site) and isinstance(site.node, ast.Call):
            draft = drafts[site.frame.module]
            dataset = dataset_argument(site.frame, site.node)
            draft.edits.append(draft.text.edit(site.node, f"{draft.builtin('iter')}(", dataset, ")"))
            draft.explain(site.node, Code.EAGER_LOOP, "an eager dataset needs no iterator op")

    for table in trace.tables:
        if _is_converted(drafts, table.site) and may_get_its_file_later(trace, table):
            reason = "TF2 reads a table's file when the table is built, but this file may be written later"
            yield RefusalError(table.site.frame.module, table.site.node, reason)


def _fix_cycle_length(draft: Draft, stage: Dataset) -> None:
    """A parallel interleave took one input for each core, and takes fewer in TF2."""
    call = stage.site.node
    is_parallel = constant(stage, "num_parallel_calls") is not None
    if is_parallel and "cycle_length" not in stage.arguments and draft.module.dialect.builds_graphs:
        assert isinstance(call, ast.Call)
        draft.explain(call, Code.SAME_ORDER, "TF2 would interleave fewer inputs")
        last = list(draft.text.arguments(call).values())[-1]
        draft.edits.append(
            draft.text.edit(last, last, f", cycle_length={draft.library('os', 'os')}.cpu_count()")
        )


def _widen_parallel_calls(draft: Draft, count: ast.expr) -> None:
    """TF1 took a tensor of 32 bits here, and TF2 takes only one of 64."""
    if draft.module.dialect.builds_graphs:
        draft.edits.append(draft.text.edit(count, f"{draft.tf}.cast(", count, f", {draft.tf}.int64)"))
        draft.explain(count, Code.TF2_NAME, "TF2 takes this number as a tensor of 64 bits")


def _may_stop_the_data(stage: Dataset) -> bool:
    frame, call = stage.site[:2]
    called = (
        inner for callee in (*stage.callbacks, *frame.callees.get(call, ())) for inner in callee.below()
    )
    code = [*(argument.node for argument in stage.arguments.values()), *(one.scope.node for one in called)]
    nodes = (node for part in code if part and stage.calls_python for node in ast.walk(part))
    words = (getattr(node, "id", "") or getattr(node, "attr", "") for node in nodes)
    return frame.module.dialect.builds_graphs and not _STOPPING.isdisjoint(words)
