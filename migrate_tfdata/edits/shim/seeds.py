"""A pipeline that leaves the graph takes the graph's seed along."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import GraphSeed, Trace
from migrate_tfdata.analysis.values import atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import indented
from migrate_tfdata.edits.refusal import RefusalError


def seed_eager_code(trace: Trace, drafts: Mapping[Module, Draft]) -> Iterator[RefusalError]:
    leaving = [
        seeding
        for seeding in trace.seedings.values()
        if (draft := drafts.get(seeding.site.frame.module)) and draft.converts(seeding.site.node)
    ]
    seeds = {seed.site.node: seed for seeding in leaving for seed in atoms(seeding.graph_seeds, GraphSeed)}
    for call, seed in seeds.items():
        module = seed.site.frame.module
        statement = module.syntax.statement_of(call)
        leaks = any(seed in one.global_seeds and seed not in one.graph_seeds for one in leaving)
        is_plain = (
            isinstance(statement, ast.Expr) and sum(isinstance(n, ast.Call) for n in ast.walk(call)) == 1
        )
        if leaks or not is_plain or module not in drafts or not isinstance(call, ast.Call):
            yield RefusalError(module, call, "the pipeline depends on this seed, which belongs to one graph")
            continue
        draft = drafts[module]
        given = draft.text[call.args[0] if call.args else call.keywords[0].value]
        line = indented(f"{draft.tf}.random.set_seed({given})", draft.indent_unit)
        draft.restructuring.after.setdefault(statement, []).append(f"with {draft.bridge('eager')}():\n{line}")
