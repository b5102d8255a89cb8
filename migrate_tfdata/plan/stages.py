"""The stages of a flow's pipeline before and after, for reports."""

import ast
import re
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
_CALLED_NAME = re.compile(r"(\w+)\(")
_NO_STAGES = ("apply", "matching_files", "size")


def dataset_stages(trace: Trace, drafts: Mapping[Module, Draft]) -> FlowStages:
    found: FlowStages = {}
    for iterator in trace.iterators:
        stages = list(iterator.datasets[0].upstream()) if iterator.datasets else []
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
    span = draft.text.span(call)
    edits = [edit for edit in draft.edits if edit.span.end == span.end and edit.span.start >= span.start]
    words = "".join(part if isinstance(part, str) else "_" for edit in edits for part in edit.parts)
    if not edits or "graph_iterator" in words:
        return [stage.op]
    added = [name for name in _CALLED_NAME.findall(words) if name not in _NO_STAGES]
    is_wrapped = any(call in edit.parts for edit in edits)
    return [stage.op, *added] if is_wrapped else added
