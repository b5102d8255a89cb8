"""A pipeline that leaves the graph takes the graph's seed along."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import GraphSeed, Trace
from migrate_tfdata.analysis.values import atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.graph import Graph


def seeds_that_leave(
    trace: Trace, drafts: Mapping[Module, Draft], graph: Graph
) -> tuple[list[ast.Call], list[RefusalError]]:
    """The calls that have to seed eager code too, and the refusals for those that cannot."""
    queues = {pipeline.queue.site.node for pipeline in graph.pipelines() if pipeline.queue}
    leaving = []
    for seeding in trace.seedings.values():
        draft = drafts.get(seeding.site.frame.module)
        if seeding.site.node in queues or (draft and draft.converts(seeding.site.node)):
            leaving.append(seeding)
    seeds = {seed.site.node: seed for seeding in leaving for seed in atoms(seeding.graph_seeds, GraphSeed)}
    calls, refusals = [], []
    for call, seed in seeds.items():
        module = seed.site.frame.module
        leaks = any(seed in one.global_seeds and seed not in one.graph_seeds for one in leaving)
        can_be_repeated = module in drafts and _stands_alone(module, call)
        if isinstance(call, ast.Call) and can_be_repeated and not leaks:
            calls.append(call)
        else:
            reason = "the pipeline depends on this seed, which belongs to one graph"
            remedy = "give the pipeline's ops seeds of their own"
            refusals.append(RefusalError(module, call, reason, remedy=remedy))
    return calls, refusals


def _stands_alone(module: Module, call: ast.AST) -> bool:
    """Whether a call is a statement of its own, and makes no other call."""
    calls = [node for node in ast.walk(call) if isinstance(node, ast.Call)]
    return isinstance(module.syntax.statement_of(call), ast.Expr) and len(calls) == 1
