"""Which sessions become models, and how their steps get their batches."""

from collections.abc import Collection
from contextlib import suppress
from itertools import product

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.survey.obstacles import has_untranslated_queues
from migrate_tfdata.analysis.survey.sites import bridged_sites
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.passes.order import rewritten
from migrate_tfdata.passes.takes import Model
from migrate_tfdata.plan.earlier_bridges import has_late_takes, liftable_bridges
from migrate_tfdata.plan.hand_fed import hand_fed_runs
from migrate_tfdata.plan.one_flow import Candidate
from migrate_tfdata.plan.sessions import are_all_runs_seen, loaded_with
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.result import Outcome


class Models:
    """A session becomes a model if it reads a looped flow or a lifted bridge, or is fed by hand."""

    def __init__(self, program: ShimProgram, candidates: list[Candidate]) -> None:
        self.program = program
        self.flows = [one.flow for one in candidates]
        self.native = [one.flow for one in candidates if one.outcome is Outcome.NATIVE]
        self.looped = [one.flow for one in candidates if one.outcome is Outcome.LOOPED]
        self.fed = [flow for flow in self.flows if flow not in self.native]
        """The looped and the bridged flows."""
        self.origins = [origin for flow in self.looped for origin in flow.outer]
        self.hand_fed = hand_fed_runs(program, self.native)
        self.bridges = liftable_bridges(program)
        sites = [*(origin.site for origin in self.origins), *self.hand_fed]
        members = loaded_with([*(site.frame.module for site in sites), *self.bridges])
        self.modules = {module for module in members if module in program.on_shim}
        """Their sessions become models."""
        self.lifted = [one for one in loaded_with(self.bridges) if one in self.modules or bridged_sites(one)]
        """Their bridges and their takes go over to feeders."""

    def rewrite(self) -> Builder:
        """All the candidates in one graph, in the best form that the passes can prove.

        Two things need a proof: that the loop can hand over the batches, and that the coordinator can go.
        The last form claims neither, so if the passes refuse that one, no form is left.
        """
        hands_batches = [True, False] if self._are_all_takes_in_sight() else [False]
        drops_threads = [True, False] if self._are_threads_idle() else [False]
        *better_forms, last_form = product(hands_batches, drops_threads)
        for form in better_forms:
            with suppress(RefusalError):
                return self._rewrite_as(*form)
        return self._rewrite_as(*last_form)

    def _rewrite_as(self, hands_batches: bool, drops_threads: bool) -> Builder:
        program = self.program
        selection = program.select(self.native, self.fed, stepped=self.looped if hands_batches else ())
        selection.drops_threads = drops_threads
        has_queues = any(map(has_untranslated_queues, self.modules))
        has_other_flows = len(self.native) + len(self.looped) < len(program.flows)
        model = Model(
            runs=[run for run in program.trace.runs if run.site.frame.module in self.modules],
            origins=set(self.origins),
            has_feeders=bool(self.looped or self.bridges) and not hands_batches,
            has_other_inputs=has_queues or has_other_flows,
            has_late_takes=any(map(has_late_takes, self.lifted)),
        )
        return rewritten(selection, program.readers, model)

    def _are_all_takes_in_sight(self) -> bool:
        """Whether every run is seen, and no looped dataset needs values from the graph."""
        if not self.looped or any(flow.dataset_sources for flow in self.looped):
            return False
        # The thread of a queue runner makes runs of its own, which may take elements.
        return are_all_runs_seen(self.program.trace) and not self._has_queues_left(self.modules)

    def _are_threads_idle(self) -> bool:
        """Whether every queue that the program's coordinators served is gone."""
        modules = self.program.modules
        if not self.program.trace.dequeues or self._has_queues_left(modules):
            return False
        return not any("Thread" in name for module in modules for name in module.summary.uses)

    def _has_queues_left(self, modules: Collection[Module]) -> bool:
        leaving = {origin for flow in self.flows for origin in flow.origins}
        staying = (dequeue for dequeue in self.program.trace.dequeues if dequeue not in leaving)
        if any(dequeue.site.frame.module in modules for dequeue in staying):
            return True
        return any(map(has_untranslated_queues, modules))
