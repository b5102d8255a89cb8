"""The stages of a flow's pipeline before and after, for reports."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.flow.reading import queue_chain
from migrate_tfdata.result import Stages

FlowStages = dict[tuple[Module, Position], Stages]


def dataset_stages(trace: Trace, drafts: Mapping[Module, Draft]) -> FlowStages:
    found: FlowStages = {}
    for iterator in trace.iterators:
        stages = [stage for last in iterator.datasets[:1] for stage in last.upstream()]
        stages.sort(key=lambda stage: stage.site.time)
        after = (name for stage in stages for name in _rewritten(stage, drafts.get(stage.site.frame.module)))
        place = (iterator.site.frame.module, position(iterator.site.node))
        found.setdefault(place, Stages(tuple(stage.op for stage in stages), tuple(after)))
    return found


def queue_stages(trace: Trace) -> FlowStages:
    """By the place of each producer."""
    found: FlowStages = {}
    for last in trace.dequeues:
        chain = queue_chain(last)
        names = tuple(one.name.removeprefix("train.") for one in chain if not one.name.startswith("read"))
        for one in chain:
            found[one.site.frame.module, position(one.site.node)] = Stages(names, names)
    return found


def _rewritten(stage: Dataset, draft: Draft | None) -> list[str]:
    """The calls that the edits have put in the place of this stage's own."""
    call = stage.site.node
    if draft is None or not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
        return [stage.op]
    end = draft.text.span(call).end
    edits = [
        edit
        for edit in draft.edits
        if edit.span.end == end and edit.span.start >= draft.text.span(call).start
    ]
    words = "".join(part if isinstance(part, str) else "_" for edit in edits for part in edit.parts)
    if not edits or "graph_iterator" in words:
        return [stage.op]
    names = [piece.rpartition(".")[2].rpartition(" ")[2] for piece in words.split("(")[:-1]]
    added = [
        name for name in names if name.isidentifier() and name not in ("apply", "size", "matching_files")
    ]
    is_wrapped = any(call in edit.parts for edit in edits)
    return [stage.op] * is_wrapped + added
