"""Modules that lose all of TF1 together, unless something in one of them rules that out."""

from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.search import find_hazards
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass, passes_of
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Dataset, Effect, Queue, Source, atoms, sources_of
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.feeds import plain_dicts
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.order import rewritten
from migrate_tfdata.plan.outcome import Plan
from migrate_tfdata.plan.switches import require_rules_on, switched_off
from migrate_tfdata.rules.behaviour.seeds import keep_seeds
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.rules.libraries.rules import LibraryRules
from migrate_tfdata.rules.traps.steps import check_traps
from migrate_tfdata.symbols.ops import RANDOM


class NativeGroup:
    def __init__(self, trace: Trace, modules: list[Module], libraries: LibraryRules) -> None:
        self.modules, self.trace = modules, trace.within(set(modules))
        self.drafts = {module: Draft(module) for module in modules}
        self.rewrite: Builder | None = None
        self._rebuilt: set[Dataset] = set()
        self.refusals = [one for draft in self.drafts.values() for one in libraries.rewrite(draft)]
        self.refusals += self._apply_rules()
        if any(module.dialect.builds_graphs for module in modules) and not self.obstacles:
            try:
                self.rewrite = rewritten(self._selection(), Readers(self.trace))
            except RefusalError as refusal:
                self.refusals.append(refusal)

    @property
    def obstacles(self) -> list[RefusalError]:
        """A flow whose data would differ stays TF1 code, so that the next run sees if that is mended."""
        differing = (one for one in self.refusals if one.code is Code.DATA_WOULD_DIFFER)
        lowering = [one for one in differing if one.module.dialect.builds_graphs]
        return lowering + [one for one in self.refusals if not one.needs_person]

    def add_to(self, plan: Plan) -> None:
        plan.drafts |= self.drafts
        plan.refusals += self.refusals
        if self.rewrite:
            plan.rewrites.append(self.rewrite)

    def _apply_rules(self) -> Iterator[RefusalError]:
        trace, drafts = self.trace, self.drafts
        yield from keep_behaviour(trace, drafts, self._passes(), self._rebuilt)
        yield from keep_seeds(trace, drafts)
        yield from hazards(trace)
        for caller, _ in trace.model_links:
            if caller in drafts and caller.dialect.builds_graphs:
                yield RefusalError(caller, caller.syntax.tree, "it calls code that keeps its graph")
        yield from _unread_readers(trace)
        check_traps(trace, drafts)
        for draft in drafts.values():
            yield from switched_off(draft)

    def _passes(self) -> list[Pass]:
        """A pass elsewhere may read one of these datasets, if it is not known which one it reads."""
        passes = list(passes_of(self.trace))
        if self.trace.whole and self.trace.datasets:
            others = [one for one in passes_of(self.trace.whole) if one.site.frame.module not in self.drafts]
            passes += filter(_reads_unknown_dataset, others)
        return passes

    def _selection(self) -> Selection:
        trace, facts = self.trace, Facts(self.trace)
        selection = Selection(
            facts,
            self.drafts.keys(),
            origins={*trace.iterators, *trace.dequeues},
            others={*trace.placeholders, *_lazy_effects(trace)},
            rebuilt=self._rebuilt,
            plain_dicts=plain_dicts(facts, trace.placeholders),
            drops_all_plumbing=True,
        )
        require_rules_on(selection)
        return selection


def _unread_readers(trace: Trace) -> Iterator[RefusalError]:
    """A reader becomes part of a dataset only together with its `read`."""
    read = {owner for dequeue in trace.dequeues for owner in dequeue.owners}
    for frame in trace.frames:
        for call, made in frame.made(Queue):
            if made.name.endswith("Reader") and made not in read:
                remedy = "make the reader where it reads its queue"
                yield RefusalError(frame.module, call, "no read of this reader is in sight", remedy=remedy)


def _reads_unknown_dataset(one: Pass) -> bool:
    return any(stage.op == "unknown" for last in one.datasets for stage in last.upstream())


def hazards(trace: Trace) -> Iterator[RefusalError]:
    """What graph code does that eager code would do in another way."""
    for frame, node, reason, remedy in find_hazards(trace):
        if frame.module.dialect.builds_graphs:
            yield RefusalError(frame.module, node, reason, remedy=remedy)
    for site, reason in trace.doubts:
        if site.frame.module.dialect.builds_graphs:
            yield RefusalError(site.frame.module, site.node, reason, remedy="do without that")


def _lazy_effects(trace: Trace) -> set[Source]:
    """The ops that have to wait for their runs. Where nothing is ever run, a random op is just an op."""
    if not (trace.runs or trace.iterators or trace.placeholders or trace.dequeues):
        return set()
    effects: set[Source] = {effect for frame in trace.frames for _, effect in frame.made(Effect)}
    return effects - _drawn_once(trace)


def _drawn_once(trace: Trace) -> set[Effect]:
    """A random tensor that only fills a dataset, which is read once, can be drawn where it is written."""
    draws = {one for stage in trace.datasets for one in atoms(stage.sources, Effect) if one.name in RANDOM}
    fetched = {source for run in trace.runs for source in sources_of(run.fetches.value)}
    passes = passes_of(trace) if draws else []
    found = set()
    for draw in draws - fetched:
        own = [one for one in passes if any(draw in last.sources for last in one.datasets)]
        if len(own) < 2 and not any(one.site.repeats_within(draw.site) for one in own):
            found.add(draw)
    return found
