"""A pipeline that leaves the graph takes the graph's seed along."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import GraphSeed, Trace
from migrate_tfdata.analysis.values import atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError


def seeds_that_leave(
    trace: Trace, drafts: Mapping[Module, Draft]
) -> tuple[list[ast.Call], list[RefusalError]]:
    """The calls that have to seed eager code too, and the refusals for those that cannot."""
    leaving = [
        seeding
        for seeding in trace.seedings.values()
        if (draft := drafts.get(seeding.site.frame.module)) and draft.converts(seeding.site.node)
    ]
    seeds = {seed.site.node: seed for seeding in leaving for seed in atoms(seeding.graph_seeds, GraphSeed)}
    calls, refusals = [], []
    for call, seed in seeds.items():
        module = seed.site.frame.module
        leaks = any(seed in one.global_seeds and seed not in one.graph_seeds for one in leaving)
        is_alone = isinstance(module.syntax.statement_of(call), ast.Expr)
        is_plain = is_alone and sum(isinstance(node, ast.Call) for node in ast.walk(call)) == 1
        if leaks or not is_plain or module not in drafts or not isinstance(call, ast.Call):
            reason = "the pipeline depends on this seed, which belongs to one graph"
            refusals.append(
                RefusalError(module, call, reason, remedy="give the pipeline's ops seeds of their own")
            )
        else:
            calls.append(call)
    return calls, refusals
