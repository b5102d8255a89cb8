"""The flows that leave a graph, taken together. What each allows by itself may not hold beside the others."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass, passes_of
from migrate_tfdata.analysis.values import DataIterator, IteratorKind, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.passes.eager_code import EagerCode
from migrate_tfdata.passes.sharing import shared_with_graph
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.plan.models import Models
from migrate_tfdata.plan.one_flow import Candidate
from migrate_tfdata.plan.outcome import Plan
from migrate_tfdata.plan.regions import Regions
from migrate_tfdata.plan.seeds import seeds_that_leave
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.plan.switches import switched_off
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.rules.libraries.rules import LibraryRules
from migrate_tfdata.rules.traps.loop_in_session import LoopInGraph, loop_in_session

_Conflict = tuple[Candidate, RefusalError]


class OtherEagerCode(NamedTuple):
    """What runs eagerly whatever becomes of the flows: calls of TF2 code, and `for` loops over datasets."""

    code: list[EagerCode]
    loops: list[LoopInGraph]


class _Edits(NamedTuple):
    """What the rules make of the modules on the shim."""

    drafts: dict[Module, Draft]
    regions: Regions
    seeds: list[ast.Call]
    refusals: list[RefusalError]


class Together:
    def __init__(
        self,
        program: ShimProgram,
        candidates: list[Candidate],
        other: OtherEagerCode,
        libraries: LibraryRules,
    ) -> None:
        self.program, self.candidates = program, candidates
        self._loops, self._libraries = other.loops, libraries
        self._code = [*(one.code for one in candidates), *other.code]

    def conflicts(self) -> dict[Candidate, Cause]:
        """The candidates that have to stay in the graph. A later kind of conflict may end once they do."""
        for find in (self._shared_code, self._refused_by_passes, self._refused_by_rules):
            found: dict[Candidate, Cause] = {}
            for candidate, refusal in find():
                found.setdefault(candidate, Cause.of(refusal))
            if found:
                return found
        return {}

    def add_to(self, plan: Plan) -> None:
        drafts, regions, seeds, refusals = self._edits
        plan.drafts |= drafts
        plan.rewrites.append(self._rewrite)
        plan.regions, plan.eager_seeds = regions, seeds
        plan.model_modules, plan.lifted = self.models.modules, self.models.lifted
        # The shim runs a module without eager code as it is, so only a person's work is left there.
        all_graph = {module for module, draft in drafts.items() if not draft.regions}
        plan.refusals += [one for one in refusals if one.needs_person or one.module not in all_graph]

    @cached_property
    def models(self) -> Models:
        return Models(self.program, self.candidates)

    @cached_property
    def _rewrite(self) -> Builder:
        return self.models.rewrite()

    @cached_property
    def _edits(self) -> _Edits:
        program, trace = self.program, self.program.trace
        drafts = {module: Draft(module) for module in program.modules}
        regions = Regions(program.facts, self._code, set(program.modules))
        regions.mark(drafts, self._rewrite)
        refusals = [refusal for draft in drafts.values() for refusal in self._libraries.rewrite(draft)]
        loop_in_session(trace, drafts, self._loops)
        refusals += keep_behaviour(trace, drafts, self._passes_over_data(), set())
        seeds, seed_refusals = seeds_that_leave(trace, drafts, self._rewrite.graph)
        refusals += seed_refusals
        for draft in drafts.values():
            refusals += switched_off(draft)
        return _Edits(drafts, regions, seeds, refusals)

    def _shared_code(self) -> Iterator[_Conflict]:
        for refusal, users in shared_with_graph(self.program.trace, self._code):
            yield from ((one, refusal) for one in self.candidates if one.code in users)

    def _refused_by_passes(self) -> list[_Conflict]:
        try:
            _ = self._rewrite
        except RefusalError as refusal:
            return [(one, refusal) for one in self.candidates]
        return []

    def _refused_by_rules(self) -> Iterator[_Conflict]:
        for refusal in self._edits.refusals:
            if not refusal.needs_person or refusal.code is Code.DATA_WOULD_DIFFER:
                yield from ((one, refusal) for one in self._concerned_by(refusal))

    def _concerned_by(self, refusal: RefusalError) -> list[Candidate]:
        """Those whose code is refused, or else those in its module and in the modules next to that."""
        module, node = refusal.module, refusal.node
        owners = [one for one in self.candidates if one.code.includes(module, node)]
        if owners and not refusal.needs_person:
            return owners
        nearby = {module, *module.imported, *module.modules.importers[module]}
        return [one for one in self.candidates if nearby.intersection(one.flow.modules)]

    def _passes_over_data(self) -> list[Pass]:
        """Hooks and supervisors start iterators out of sight, so any that can restart counts twice."""
        native = {origin for flow in self.models.native for origin in flow.origins}
        passes = [one for one in passes_of(self.program.trace) if one.iterator in native]
        for flow in self.models.fed:
            for iterator in atoms(flow.origins, DataIterator):
                first = Pass(iterator.site, iterator, iterator.datasets)
                passes += [first] if self._is_started_once(iterator) else [first, first]
        return passes

    def _is_started_once(self, iterator: DataIterator) -> bool:
        sessions = self.program.trace.sessions
        has_one_session = len(sessions) == 1 and not sessions[0].site.repeats_within(iterator.site)
        return iterator.kind is IteratorKind.ONE_SHOT and has_one_session
