"""From a trace and its bridges to the edits of the modules that keep their graph."""

from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass
from migrate_tfdata.analysis.survey.obstacles import obstacles_in
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import IteratorKind
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.shim.iterators import GraphIterators
from migrate_tfdata.edits.shim.scopes import EagerScopes
from migrate_tfdata.edits.shim.seeds import seed_eager_code
from migrate_tfdata.plan.bridges import Bridges
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.rules.shim_imports import import_the_shim
from migrate_tfdata.rules.traps.loop_in_session import loop_in_session


def plan_shim_edits(trace: Trace, bridges: Bridges, drafts: Mapping[Module, Draft]) -> Iterator[RefusalError]:
    loop_in_session(trace, drafts)
    scopes = EagerScopes(trace, bridges, drafts)
    scopes.mark_regions()
    unbridged = {
        iterator.site.frame.module for iterator in trace.iterators if iterator not in bridges.sources
    }
    for module, draft in drafts.items():
        is_pipeline = draft.regions or any(one.site.frame.module is module for one in bridges.sources)
        draft.needs_shim = bool(
            not is_pipeline or module in unbridged or obstacles_in(module) or scopes.has_graph_code(module)
        )
    sources_before = {stage: stage.sources for stage in trace.datasets}
    yield from keep_behaviour(trace, drafts, _passes(trace, bridges))
    for stage, before in sources_before.items():
        if stage.sources != before:
            stage.sources = before
            reason = "this pipeline must start afresh for each pass, and is built in several places"
            yield RefusalError(stage.site.frame.module, stage.site.node, reason)
    for draft in drafts.values():
        if draft.needs_shim:
            import_the_shim(draft)
    yield from seed_eager_code(trace, drafts)
    scopes.add_scopes()
    iterators = GraphIterators(trace, drafts)
    for iterator, sources in bridges.sources.items():
        try:
            iterators.rewrite(iterator, sources)
        except RefusalError as refusal:
            yield refusal


def _passes(trace: Trace, bridges: Bridges) -> list[Pass]:
    """Hooks and supervisors start iterators out of sight, so any that can be started again counts as so."""
    passes = []
    for iterator, sources in bridges.sources.items():
        is_once = (
            iterator.kind is IteratorKind.ONE_SHOT
            and len(trace.sessions) == 1
            and not trace.sessions[0].site.repeats_within(iterator.site)
        )
        passes += [Pass(iterator.site, iterator, source.stages) for source in sources] * (1 if is_once else 2)
    return passes
