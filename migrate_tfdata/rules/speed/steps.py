"""The edits that a default migration makes, where TF2 would be slower than TensorFlow 1.15."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.rules.speed.generators import use_generator_helper
from migrate_tfdata.rules.speed.parallel_calls import add_parallel_calls

_RULES = {"from_generator": use_generator_helper, "map": add_parallel_calls}


def keep_speed(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    places: dict[tuple[ast.AST, str], list[Dataset]] = {}
    for stage in trace.datasets:
        if stage.op in _RULES and stage.site.frame.module in drafts and isinstance(stage.site.node, ast.Call):
            places.setdefault((stage.site.node, stage.op), []).append(stage)
    for (call, op), stages in places.items():
        draft = drafts[stages[0].site.frame.module]
        if draft.module.dialect.builds_graphs and draft.converts(call) and not draft.module.is_bridged:
            _RULES[op](trace, draft, stages)
