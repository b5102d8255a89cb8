"""The flows of the modules that keep their graph. A flow is what has to leave that graph together."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.trace import Run, Trace
from migrate_tfdata.analysis.values import (
    DataIterator,
    Dataset,
    Dequeue,
    GraphState,
    IteratorKind,
    Source,
    atoms,
    join,
    sources_of,
)
from migrate_tfdata.flow.reading import Readers, origins_read_by, queue_chain, queue_inputs
from migrate_tfdata.flow.selection import Origin, origins_of


@dataclass(eq=False)
class Flow:
    origins: list[Origin]
    runs: list[Run]
    """Those that are seen to read it."""

    @property
    def inner(self) -> set[Origin]:
        """The queue ops whose elements go into other queues."""
        return {before for one in atoms(self.origins, Dequeue) for before in queue_inputs(one)}

    @property
    def outer(self) -> list[Origin]:
        """The iterators and the queue ops that the rest of the program reads."""
        inner = self.inner
        return [origin for origin in self.origins if origin not in inner]

    @property
    def modules(self) -> list[Module]:
        return [origin.site.frame.module for origin in self.origins]

    @property
    def entry_modules(self) -> list[Module]:
        """Those in which the chains of calls begin that lead to it."""
        return [list(origin.site.frame.callers())[-1].module for origin in self.origins]

    @property
    def stages(self) -> list[Dataset]:
        lasts = (last for iterator in atoms(self.origins, DataIterator) for last in iterator.datasets)
        return list(dict.fromkeys(stage for last in lasts for stage in last.upstream()))

    @property
    def fetched_sources(self) -> set[Source]:
        return {source for run in self.runs for source in sources_of(run.fetches.value)}

    @property
    def dataset_sources(self) -> set[Source]:
        return {source for stage in self.stages for source in stage.sources}

    @property
    def queue_sources(self) -> set[Source]:
        dequeues = atoms(self.origins, Dequeue)
        given = [argument.value for dequeue in dequeues for argument in dequeue.arguments.values()]
        return set(sources_of(join(*given)))

    def sites(self) -> Iterator[tuple[Module, Position]]:
        """The places at which it is reported."""
        for origin in self.origins:
            if isinstance(origin, Dequeue):
                for made in queue_chain(origin):
                    yield made.site.frame.module, position(made.site.node)
                continue
            for call in origin.site.frame.calls_that_made(origin):
                yield origin.site.frame.module, position(call)


def flows_in(trace: Trace, readers: Readers) -> list[Flow]:
    origins: list[Origin] = [*trace.iterators, *trace.dequeues]
    group_of = {origin: [origin] for origin in origins}
    for tied in _ties(trace):
        members = [origin for origin in tied if origin in group_of]
        for origin in members[1:]:
            group, other = group_of[members[0]], group_of[origin]
            if other is not group:
                group += other
                group_of.update(dict.fromkeys(other, group))
    flows = []
    for group in {id(group): group for group in group_of.values()}.values():
        group.sort(key=lambda origin: origin.site.time)
        runs = dict.fromkeys(run for origin in group for run in readers.runs.get(origin, ()))
        flows.append(Flow(group, list(runs)))
    return flows


def _ties(trace: Trace) -> Iterator[list[Origin]]:
    """One text serves all its calls, a queue feeds the next, and a handle stands for several iterators."""
    shared: dict[ast.AST, list[Origin]] = {}
    for iterator in trace.iterators:
        stages = [stage for last in iterator.datasets for stage in last.upstream()]
        for node in (iterator.site.node, *(stage.site.node for stage in stages)):
            shared.setdefault(node, []).append(iterator)
    for dequeue in trace.dequeues:
        for made in queue_chain(dequeue):
            shared.setdefault(made.site.node, []).append(dequeue)
    for run in trace.runs:
        sources = sources_of(run.fetches.value)
        if not any(type(source) is GraphState for source in sources):
            shared.setdefault(run.site.node, []).extend([*origins_of(sources), *origins_read_by(run)])
    yield from shared.values()
    if any(iterator.kind is IteratorKind.FROM_HANDLE for iterator in trace.iterators):
        yield list(trace.iterators)
