"""The outcome of each flow in the modules that keep their graph."""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import Pass, passes_of
from migrate_tfdata.analysis.scopes import FUNCTIONS, contains, position
from migrate_tfdata.analysis.survey.obstacles import Kind, obstacles_in
from migrate_tfdata.analysis.survey.sites import bridged_sites, flow_sites, trains
from migrate_tfdata.analysis.tensorflow.iterators import structure_owner
from migrate_tfdata.analysis.trace import Site, Trace
from migrate_tfdata.analysis.values import (
    DataIterator,
    Effect,
    GraphState,
    IteratorKind,
    Placeholder,
    Session,
    atoms,
    sources_of,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import may_take
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.feeds import plain_dicts
from migrate_tfdata.flow.reading import Readers, expects_unstarted
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.eager_code import APART, EagerCode
from migrate_tfdata.passes.order import rewritten
from migrate_tfdata.passes.sharing import shared_with_graph
from migrate_tfdata.passes.steps import Model, is_training_run
from migrate_tfdata.plan.flows import Flow, flows_in
from migrate_tfdata.plan.graphs import Cause, Causes
from migrate_tfdata.plan.loops_in_sessions import eager_loops
from migrate_tfdata.plan.native import hazards
from migrate_tfdata.plan.outcome import Decision, Plan
from migrate_tfdata.plan.regions import Regions, meetings_with_tf2
from migrate_tfdata.plan.seeds import seeds_that_leave
from migrate_tfdata.plan.sessions import are_all_runs_seen, session_owner
from migrate_tfdata.plan.switches import is_on, require_on, require_rules_on, switched_off
from migrate_tfdata.result import Outcome
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.rules.libraries.rules import LibraryRules
from migrate_tfdata.rules.traps.loop_in_session import loop_in_session
from migrate_tfdata.symbols import curated


@dataclass(eq=False)
class _Candidate:
    """A flow whose pipeline can leave the graph."""

    flow: Flow
    outcome: Outcome
    code: EagerCode
    cause: Cause | None = None


def plan_flows_on_shim(
    plan: Plan, trace: Trace, barred: dict[Module, Cause], causes: Causes, libraries: LibraryRules
) -> None:
    """No pipeline of the `barred` modules leaves its graph."""
    if any(module in plan.on_shim for module in trace.modules):
        _Planner(plan, trace, barred, causes, libraries).run()


class _Planner:
    def __init__(
        self, plan: Plan, trace: Trace, barred: dict[Module, Cause], causes: Causes, libraries: LibraryRules
    ) -> None:
        self.plan, self.barred, self.causes, self.libraries = plan, barred, causes, libraries
        self.modules = dict.fromkeys(module for module in trace.modules if module in plan.on_shim)
        self.trace = trace.within(
            {*self.modules, *(one for one in trace.modules if not one.dialect.builds_graphs)}
        )
        self.facts, self.readers = Facts(self.trace), Readers(self.trace)
        self.flows = flows_in(self.trace, self.readers)
        self.candidates: list[_Candidate] = []
        self.eager_loops, self.code_of_loops = eager_loops(self.trace, Selection(self.facts, self.modules))

    def run(self) -> None:
        meetings = [*self._meetings(), *self.code_of_loops]
        self.candidates = list(filter(None, map(self._candidate, self.flows)))
        while True:
            # Dropping a flow puts its code back into the graph, which another flow may then share.
            conflicts = shared_with_graph(self.trace, [*(one.code for one in self.candidates), *meetings])
            if not self._drop(
                (refusal, [one for one in self.candidates if one.code in users])
                for refusal, users in list(conflicts)
            ) and self._settle(meetings):
                break
        for one in self.candidates:
            self._decide(one.flow, one.outcome, one.cause)
        for site in self._training_runs():
            flows = self._flows_in(site.frame.module.in_one_process)
            for flow in flows:
                self._decide(flow, Outcome.LOOPED, None)
            if not flows:
                self.plan.decisions[site.frame.module, position(site.node)] = Decision(
                    Outcome.LOOPED, is_fed_by_hand=True
                )
        for module in self._bridged_before:
            self.plan.decisions.update(
                {(module, site): Decision(Outcome.LOOPED) for site in bridged_sites(module)}
            )

    def _flows_in(self, modules: Collection[Module]) -> list[Flow]:
        return [
            flow for flow in self.flows if any(origin.site.frame.module in modules for origin in flow.origins)
        ]

    def _decide(self, flow: Flow, outcome: Outcome, cause: Cause | None) -> None:
        self.plan.decisions.update(dict.fromkeys(flow.sites(), Decision(outcome, cause)))

    def _drop(self, conflicts: Iterable[tuple[RefusalError, list[_Candidate]]]) -> bool:
        count = len(self.candidates)
        for refusal, concerned in list(conflicts):
            for one in (one for one in concerned if one in self.candidates):
                self.candidates.remove(one)
                self._decide(one.flow, Outcome.SHIMMED, Cause.of(refusal))
        return len(self.candidates) < count

    def _meetings(self) -> list[EagerCode]:
        found = []
        for frame, node in meetings_with_tf2(self.trace, self.modules):
            code = EagerCode(Selection(self.facts, self.modules))
            try:
                code.add(frame, node)
                found.append(code)
            except RefusalError as refusal:
                reason = f"TF1 and TF2 code meet here, and {refusal.reason}; {refusal.remedy}"
                self.plan.refusals.append(RefusalError(refusal.module, refusal.node, reason, Code.FLOW_KEPT))
        return found

    # One flow.

    def _candidate(self, flow: Flow) -> _Candidate | None:
        modules = [origin.site.frame.module for origin in flow.origins]
        if cause := _first(self.barred, modules) or _first(self.causes.reloaded, flow.entry_modules):
            self._decide(flow, Outcome.SHIMMED, cause)
            return None
        try:
            self._check_stages(flow)
            if self._only_runs_data(flow):
                try:
                    return _Candidate(flow, Outcome.NATIVE, self._native_code(flow))
                except RefusalError:
                    # With no model to loop, the code stays as it is, so that another run can still make it native.
                    if not any(self._is_beside_a_model(module) for module in modules):
                        raise
            require_on(Code.BRIDGE, (origin.site for origin in flow.origins))
            code = self._code(self._selection([], [flow]))
        except RefusalError as refusal:
            self._decide(flow, Outcome.SHIMMED, Cause.of(refusal))
            return None
        cause = self._why_not_looped(flow)
        if cause and (stored := _first(self.causes.exported, flow.entry_modules)):
            self._decide(flow, Outcome.SHIMMED, stored)
            return None
        return _Candidate(flow, Outcome.BRIDGED if cause else Outcome.LOOPED, code, cause)

    def _check_stages(self, flow: Flow) -> None:
        for iterator in atoms(flow.origins, DataIterator):
            if iterator.is_traced:
                reason = "it is made inside a branch or a loop of the graph"
                raise self.facts.refusal(iterator.site.node, reason, "make it outside that branch")
            if iterator.kind.is_structure_only and not structure_owner(iterator):
                reason = "its types and shapes are not those of one dataset"
                raise self.facts.refusal(
                    iterator.site.node, reason, "give it one dataset's `output_types` and `output_shapes`"
                )
        for frame, node, *_ in (one.site for one in (*flow.stages, *flow.origins)):
            if any(outer.function and outer.function.is_cut_short for outer in frame.callers()):
                raise RefusalError(
                    frame.module, node, "this is called from more places than can be followed", remedy=APART
                )
        for run in (run for run in flow.runs if expects_unstarted(run, flow.origins)):
            raise self.facts.refusal(
                run.site.node, "nothing starts the iterator before this reads it", "run its initializer first"
            )
        for stage in flow.stages:
            frame, node = stage.site[:2]
            if stage.op == "unknown":
                reason = "this dataset comes from code that cannot be followed"
                raise RefusalError(frame.module, node, reason, remedy="build it in this project's own code")
            if not all(isinstance(source, (Effect, Placeholder)) for source in stage.sources):
                raise RefusalError(
                    frame.module, node, "this stage reads something that the graph computes", remedy=APART
                )

    def _only_runs_data(self, flow: Flow) -> bool:
        sources = {source for run in flow.runs for source in sources_of(run.fetches.value)}
        sessions = [session for run in flow.runs for session in run.sessions]
        is_plain = all(isinstance(one, Session) and one.kind in curated.SESSIONS for one in sessions)
        return bool(flow.runs) and is_plain and not any(type(source) is GraphState for source in sources)

    def _is_beside_a_model(self, module: Module) -> bool:
        return module.runs_beside_a_model or self.plan.on_shim.get(module) in self.causes.models.values()

    def _native_code(self, flow: Flow) -> EagerCode:
        code = self._code(self._selection([flow], []))
        own = {node for _, place in (*code.eager, *code.moved) for node in ast.walk(place)}
        draws = (
            one
            for one in self.trace.seedings.values()
            if one.op_seed and not one.in_dataset and one.site.node in own
        )
        is_drawn = any(
            isinstance(source, Effect) for run in flow.runs for source in sources_of(run.fetches.value)
        )
        for draw in draws if is_drawn else ():
            reason = "this op draws from a seed, and a graph that stays draws beside it"
            raise self.facts.refusal(draw.site.node, reason, "use a stateless random op")
        return code

    @cached_property
    def _hazards(self) -> list[RefusalError]:
        return list(hazards(self.trace))

    def _code(self, selection: Selection) -> EagerCode:
        require_rules_on(selection)
        code = EagerCode(selection)
        code.add_graph(rewritten(selection, self.readers).graph)
        code.add_unread_stages()
        places = [*code.eager, *code.moved, *((frame, frame.scope.node) for frame in code.frames)]
        for hazard in self._hazards:
            if any(frame.module is hazard.module and contains(node, hazard.node) for frame, node in places):
                raise hazard
        return code

    def _why_not_looped(self, flow: Flow) -> Cause | None:
        first = flow.origins[0].site
        line, column = position(first.node)
        members = [one for origin in flow.origins for one in origin.site.frame.module.in_one_process]
        if cause := session_owner(list(dict.fromkeys(members)), self.plan.on_shim, self.trace):
            return cause
        runs = flow.runs or [
            run for run in self.trace.runs if run.site.frame.module in members and may_take(run)
        ]
        if not any(atoms(run.sessions, Session) for run in runs):
            return Cause(
                first.frame.module,
                line,
                column + 1,
                "no run of it is in sight",
                "run it in a loop of your own",
            )
        try:
            require_on(Code.MODEL_STEP, (one.site for one in (*flow.origins, *runs)))
        except RefusalError as refusal:
            return Cause.of(refusal)
        return None

    # All flows together.

    def _selection(self, native: list[Flow], fed: list[Flow], proved: Iterable[Flow] = ()) -> Selection:
        selection = Selection(self.facts, self.modules)
        for flow in native:
            fetched = (source for run in flow.runs for source in sources_of(run.fetches.value))
            selection.origins.update(flow.origins)
            selection.others.update(
                one
                for one in (*fetched, *flow.dataset_sources, *flow.queue_sources)
                if isinstance(one, (Effect, Placeholder))
            )
        for flow in fed:
            selection.origins |= flow.inner
            selection.fed_to_graph |= set(flow.origins) - flow.inner
            selection.others.update(atoms(flow.queue_sources, Effect))
            selection.kept |= flow.dataset_sources
        for flow in proved:
            selection.dropped_iterators.update(set(flow.origins) - flow.inner)
        iterators = atoms([*selection.origins, *selection.dropped_iterators], DataIterator)
        selection.others.update(one.handle for one in iterators if one.handle)
        selection.plain_dicts = plain_dicts(self.facts, selection.others) if selection.others else set()
        return selection

    def _of(self, *outcomes: Outcome) -> list[Flow]:
        return [one.flow for one in self.candidates if one.outcome in outcomes]

    def _rewrite(self) -> Builder:
        """The best form that has a proof. Keeping the coordinator and using feeders need none."""
        looped = self._of(Outcome.LOOPED)
        origins = [origin for flow in looped for origin in flow.origins if origin not in flow.inner]
        homes = [origin.site.frame.module for origin in origins] + [
            site.frame.module for site in self._training_runs()
        ]
        members = {
            one: None
            for home in (*homes, *self._bridged_before)
            for one in home.in_one_process
            if one in self.plan.on_shim
        }
        self.plan.model_modules = set(members)
        self.plan.lifted = list(
            {
                one: None
                for home in self._bridged_before
                for one in home.in_one_process
                if one in members or bridged_sites(one)
            }
        )
        runs = [run for run in self.trace.runs if run.site.frame.module in members]
        has_queues = any(
            obstacle.kind is Kind.QUEUE for module in members for obstacle in obstacles_in(module)
        )
        has_other_inputs = has_queues or len(self._of(Outcome.NATIVE, Outcome.LOOPED)) < len(self.flows)
        can_be_proved = (
            bool(looped)
            and are_all_runs_seen(self.trace)
            and not any(flow.dataset_sources for flow in looped)
        )
        forms = list(
            product(
                [True, False] if can_be_proved else [False],
                [True, False] if self._has_idle_threads() else [False],
            )
        )
        for is_proved, drops_threads in forms:
            selection = self._selection(
                self._of(Outcome.NATIVE),
                self._of(Outcome.LOOPED, Outcome.BRIDGED),
                looped if is_proved else (),
            )
            selection.drops_threads = drops_threads
            has_feeders = bool(looped or self._bridged_before) and not is_proved
            try:
                return rewritten(
                    selection,
                    self.readers,
                    Model(
                        runs,
                        set(origins),
                        has_feeders,
                        has_other_inputs,
                        any(map(_has_late_takes, self.plan.lifted)),
                    ),
                )
            except RefusalError:
                if (is_proved, drops_threads) == forms[-1]:
                    raise
        raise AssertionError

    @cached_property
    def _bridged_before(self) -> list[Module]:
        """The modules whose `graph_iterator` can become a feeder, where that is all the input of a program."""
        homes = list(
            {one: None for module in self.modules for one in module.in_one_process if bridged_sites(one)}
        )
        members = list({one: None for home in homes for one in home.in_one_process})
        has_other_takes = any(flow_sites(module) or _has_own_takes(module) for module in members)
        runs = [
            run
            for run in self.trace.runs
            if run.site.frame.module in members and atoms(run.sessions, Session)
        ]
        is_possible = runs and all(is_on(Code.MODEL_STEP, run.site) for run in runs) and not has_other_takes
        return homes if is_possible and not session_owner(members, self.plan.on_shim, self.trace) else []

    def _has_idle_threads(self) -> bool:
        """Whether every queue that the program's coordinators served is gone."""
        leaving = {origin for one in self.candidates for origin in one.flow.origins}
        kinds = (obstacle.kind for module in self.modules for obstacle in obstacles_in(module))
        is_gone = bool(self.trace.dequeues) and leaving.issuperset(self.trace.dequeues)
        return (
            is_gone
            and Kind.QUEUE not in kinds
            and not any("Thread" in name for module in self.modules for name in module.summary.uses)
        )

    def _training_runs(self) -> list[Site]:
        """Where no pipeline is left in the graph, the first run in each module that a loop feeds by hand."""
        found: dict[Module, Site] = {}
        for run in filter(is_training_run, self.trace.runs):
            module = run.site.frame.module
            members = module.in_one_process
            if (
                all(flow in self._of(Outcome.NATIVE) for flow in self._flows_in(members))
                and module in self.modules
                and module not in self.barred
                and trains(members)
                and not any(map(bridged_sites, members))
                and is_on(Code.MODEL_STEP, run.site)
            ):
                if not session_owner(members, self.plan.on_shim, self.trace) and atoms(run.sessions, Session):
                    found.setdefault(module, run.site)
        return list(found.values())

    def _settle(self, meetings: list[EagerCode]) -> bool:
        """Put the candidates together and apply the rules. Says whether all of them can stay."""
        plan = self.plan
        try:
            rewrite = self._rewrite()
        except RefusalError as refusal:
            if not self._drop([(refusal, self.candidates)]):
                raise
            return False
        drafts = {module: Draft(module) for module in self.modules}
        regions = Regions(self.facts, [*(one.code for one in self.candidates), *meetings], set(self.modules))
        regions.mark(drafts, replaced_ops(rewrite))
        refusals = [one for draft in drafts.values() for one in self.libraries.rewrite(draft)]
        loop_in_session(self.trace, drafts, self.eager_loops)
        refusals += keep_behaviour(self.trace, drafts, self._passes(), set())
        seeds, seed_refusals = seeds_that_leave(self.trace, drafts)
        refusals += [*seed_refusals, *(one for draft in drafts.values() for one in switched_off(draft))]
        lowering = (one for one in refusals if not one.needs_person or one.code is Code.DATA_WOULD_DIFFER)
        if self._drop((one, self._concerned_by(one)) for one in lowering):
            return False
        plan.drafts |= drafts
        plan.rewrites.append(rewrite)
        plan.regions, plan.eager_seeds = regions, seeds
        plan.refusals += (
            one
            for one in refusals
            if one.needs_person
            or not any(draft.module is one.module and not draft.regions for draft in drafts.values())
        )
        return True

    def _concerned_by(self, refusal: RefusalError) -> list[_Candidate]:
        def holds(one: _Candidate) -> bool:
            places = [
                *one.code.eager,
                *one.code.moved,
                *one.code.inert,
                *((frame, frame.scope.node) for frame in one.code.frames),
            ]
            return any(
                frame.module is refusal.module and contains(node, refusal.node) for frame, node in places
            )

        inside = [] if refusal.needs_person else list(filter(holds, self.candidates))
        related = {
            refusal.module,
            *refusal.module.imported,
            *refusal.module.modules.importers[refusal.module],
        }
        return inside or [
            one
            for one in self.candidates
            if related.intersection(origin.site.frame.module for origin in one.flow.origins)
        ]

    def _passes(self) -> list[Pass]:
        """Hooks and supervisors start iterators out of sight, so any that can be started again counts as so."""
        native = {origin for flow in self._of(Outcome.NATIVE) for origin in flow.origins}
        passes, sessions = (
            [one for one in passes_of(self.trace) if one.iterator in native],
            self.trace.sessions,
        )
        for flow in self._of(Outcome.LOOPED, Outcome.BRIDGED):
            for iterator in atoms(flow.origins, DataIterator):
                is_once = (
                    iterator.kind is IteratorKind.ONE_SHOT
                    and len(sessions) == 1
                    and not sessions[0].site.repeats_within(iterator.site)
                )
                passes += [Pass(iterator.site, iterator, iterator.datasets)] * (1 if is_once else 2)
        return passes


def replaced_ops(rewrite: Builder) -> set[ast.AST]:
    selection, graph = rewrite.selection, rewrite.graph
    made = {origin.site.node for origin in (*selection.origins, *selection.fed_to_graph)}
    removed = {
        node
        for statement in graph.removal.statements
        for node in ast.walk(statement)
        if node in rewrite.facts.ops
    }
    return {
        *made,
        *removed,
        *graph.replacements,
        *graph.model_inputs,
        *(call for stream in graph.streams for call in stream.datasets),
    }


def _has_own_takes(module: Module) -> bool:
    """Whether a `get_next` in it may belong to something other than a bridge."""
    is_defined = any(
        one.name == "get_next" or "get_next_as_optional" in one.mentions for one in module.summary.routines
    )
    is_eager = not module.dialect.builds_graphs or any(
        dotted == "compat_shims.batches" for dotted, _ in module.outside_uses
    )
    return is_defined or (is_eager and "get_next" in module.summary.attributes and not bridged_sites(module))


def _first(causes: dict[Module, Cause], modules: Iterable[Module]) -> Cause | None:
    return next((causes[module] for module in modules if module in causes), None)


def _has_late_takes(module: Module) -> bool:
    """Whether a bridge may be read through a handle, or inside a branch of the graph."""
    takes = (node for node in module.syntax.scopes.attributes if node.attr == "get_next")
    functions = (
        [one for one in module.syntax.ancestors(node) if isinstance(one, (ast.Lambda, *FUNCTIONS))]
        for node in takes
    )
    return any("string_handle" in one.mentions for one in module.summary.routines) or any(
        len(around) > 1 or any(isinstance(one, ast.Lambda) for one in around) for around in functions
    )
