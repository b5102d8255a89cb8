"""Graph seeds, and seeded ops outside datasets."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import is_endless, passes_of
from migrate_tfdata.analysis.trace import Seeding, Site, Trace
from migrate_tfdata.analysis.values import Const, Effect, Plumbing, atoms, only, sources_of
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError


def keep_seeds(trace: Trace, drafts: Mapping[Module, Draft]) -> Iterator[RefusalError]:
    seedings = [
        seeding for seeding in trace.seedings.values() if seeding.site.frame.module.dialect.builds_graphs
    ]
    for seed in trace.seeds:
        # A TF1 seed belonged to one graph. A TF2 seed holds for the whole process.
        leaks = [
            seeding
            for seeding in seedings
            if seed in seeding.global_seeds and seed not in seeding.graph_seeds
        ]
        statement = seed.site.frame.module.syntax.statement_of(seed.site.node)
        if not leaks:
            continue
        if isinstance(statement, ast.Expr) and not any(seed in seeding.graph_seeds for seeding in seedings):
            drafts[seed.site.frame.module].restructuring.removed.add(statement)
        elif any(seeding.op_seed for seeding in leaks):
            yield _refusal(
                seed.site, "this seed held for one graph only, and in TF2 would change the ops of another"
            )

    stages = {stage.site[:2] for stage in trace.datasets}
    eager = [s for s in seedings if s.op_seed and not s.in_dataset and s.site[:2] not in stages]
    if trace.runs:
        yield from _check_eager_ops(trace, eager)


def has_assigned_seed(trace: Trace) -> bool:
    """Whether the program writes `graph.seed = ...`, which the analysis does not follow as it does a call."""
    owners = (
        owner for value, _ in trace.attribute_stores.get("seed", ()) for owner in atoms(value, Plumbing)
    )
    return any(owner.kind == "graph" for owner in owners)


def keep_assigned_seeds(trace: Trace, drafts: Mapping[Module, Draft]) -> Iterator[RefusalError]:
    for seeding in trace.seedings.values() if has_assigned_seed(trace) else ():
        module, node = seeding.site.frame.module, seeding.site.node
        if module in drafts and module.dialect.builds_graphs and drafts[module].converts(node):
            refusal = RefusalError(module, node, "this op takes a seed that is assigned to a graph's `seed`")
            refusal.remedy = "call `tf.set_random_seed` for that"
            yield refusal


def _check_eager_ops(trace: Trace, seedings: list[Seeding]) -> Iterator[RefusalError]:
    """Each seeded op had a stream of its own in each session. Eager ops share one stream for each seed."""
    seeds = [only(seeding.op_seed.value, Const) for seeding in seedings if seeding.op_seed]
    restarts = len(trace.sessions) > 1 or any(
        len(session.site.loops) > _outside_calls(session.site) for session in trace.sessions
    )
    for seeding, seed in zip(seedings, seeds, strict=True):
        if restarts or len(seeding.site.loops) > _outside_calls(seeding.site):
            yield _refusal(
                seeding.site,
                "this seeded op started its stream anew in each session, which an eager op does not",
            )
        elif _may_draw_in_vain(trace, seeding):
            yield _refusal(
                seeding.site, "this seeded op may also have drawn in the run that met the end of the data"
            )
        elif len(seeds) > 1 and (None in seeds or seeds.count(seed) > 1):
            yield _refusal(
                seeding.site, "ops with one seed had equal streams in TF1, and would share one stream in TF2"
            )


def _may_draw_in_vain(trace: Trace, seeding: Seeding) -> bool:
    """That run raced, and the next pass would go on from wherever it left the stream."""
    draw = seeding.site.frame.allocations.get((seeding.site.node, Effect))
    runs = [run for run in trace.runs if run.reads and draw in sources_of(run.fetches.value)]
    passes = [one for one in passes_of(trace) if any(one.iterator in run.reads for run in runs)]
    is_finite = not all(is_endless(last) for one in passes for last in one.datasets)
    return is_finite and (len(passes) > 1 or any(one.site.repeats_within(seeding.site) for one in passes))


def _outside_calls(site: Site) -> int:
    """A function that nothing in the project calls counts as a loop."""
    *_, outermost = site.frame.callers()
    return int(outermost.function is not None)


def _refusal(site: Site, reason: str) -> RefusalError:
    refusal = RefusalError(site.frame.module, site.node, reason)
    refusal.remedy = "draw the numbers in the dataset's `map`, with a seed for each op"
    return refusal
