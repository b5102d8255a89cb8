"""The modules of a program that keep their graph, and what is known of them before any flow is judged."""

from collections.abc import Collection, Iterable
from functools import cached_property

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import DataIterator, Effect, Placeholder, atoms
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.feeds import plain_dicts
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.plan.flows import Flow, flows_in
from migrate_tfdata.plan.graphs import Cause, Causes
from migrate_tfdata.plan.named_takes import NamedTakes
from migrate_tfdata.plan.native import hazards


class ShimProgram:
    def __init__(
        self, trace: Trace, on_shim: dict[Module, Cause], barred: dict[Module, Cause], causes: Causes
    ) -> None:
        self.on_shim, self.causes = on_shim, causes
        self.barred = barred
        """No pipeline of these modules leaves its graph."""
        self.modules = dict.fromkeys(module for module in trace.modules if module in on_shim)
        """Those on the shim that were followed."""
        eager_modules = [module for module in trace.modules if not module.dialect.builds_graphs]
        self.trace = trace.within({*self.modules, *eager_modules})
        self.facts = Facts(self.trace)
        self.readers = Readers(self.trace)
        self.flows = flows_in(self.trace, self.readers)
        self.named_takes = NamedTakes(self.facts)

    @cached_property
    def hazards(self) -> list[RefusalError]:
        return list(hazards(self.trace))

    def flows_made_in(self, modules: Collection[Module]) -> list[Flow]:
        return [flow for flow in self.flows if any(module in modules for module in flow.modules)]

    def select(
        self, native: Iterable[Flow] = (), fed: Iterable[Flow] = (), stepped: Iterable[Flow] = ()
    ) -> Selection:
        """What leaves the graph: all of each `native` flow, and the pipeline of each `fed` to a model.

        Of the latter, the `stepped` ones lose their iterators too, since a loop hands their batches over.
        """
        selection = Selection(self.facts, self.modules)
        for flow in native:
            sources = flow.fetched_sources | flow.dataset_sources | flow.queue_sources
            selection.origins.update(flow.origins)
            selection.others.update(one for one in sources if isinstance(one, (Effect, Placeholder)))
        for flow in fed:
            selection.origins.update(flow.inner)
            selection.fed_to_graph.update(flow.outer)
            selection.others.update(atoms(flow.queue_sources, Effect))
            selection.kept.update(flow.dataset_sources)
        for flow in stepped:
            selection.dropped_iterators.update(flow.outer)
        iterators = atoms([*selection.origins, *selection.dropped_iterators], DataIterator)
        selection.others.update(iterator.handle for iterator in iterators if iterator.handle)
        if selection.others:
            selection.plain_dicts = plain_dicts(self.facts, selection.others)
        return selection
