"""The flows of the modules that keep their graph. A flow is what has to leave that graph together."""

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
    def entry_modules(self) -> list[Module]:
        """Those in which the chains of calls begin that lead to it."""
        return [list(origin.site.frame.callers())[-1].module for origin in self.origins]

    @property
    def stages(self) -> list[Dataset]:
        lasts = (last for iterator in atoms(self.origins, DataIterator) for last in iterator.datasets)
        return list(dict.fromkeys(stage for last in lasts for stage in last.upstream()))

    @property
    def dataset_sources(self) -> set[Source]:
        return {source for stage in self.stages for source in stage.sources}

    @property
    def queue_sources(self) -> set[Source]:
        given = (
            argument.value for one in atoms(self.origins, Dequeue) for argument in one.arguments.values()
        )
        return set(sources_of(join(*given)))

    def sites(self) -> Iterator[tuple[Module, Position]]:
        """The places at which it is reported."""
        for origin in self.origins:
            frame = origin.site.frame
            if isinstance(origin, Dequeue):
                yield from ((one.site.frame.module, position(one.site.node)) for one in queue_chain(origin))
            else:
                yield from (
                    (frame.module, position(call))
                    for call, made in frame.made(DataIterator)
                    if made is origin
                )


def flows_in(trace: Trace, readers: Readers) -> list[Flow]:
    groups: dict[Origin, list[Origin]] = {origin: [origin] for origin in (*trace.iterators, *trace.dequeues)}
    for together in _ties(trace):
        first, *others = [groups[origin] for origin in together if origin in groups] or [[]]
        for other in (other for other in others if other is not first and groups[other[0]] is not first):
            first += other
            groups.update(dict.fromkeys(other, first))
    distinct = {id(group): sorted(group, key=lambda one: one.site.time) for group in groups.values()}
    return [
        Flow(group, list(dict.fromkeys(run for one in group for run in readers.runs.get(one, ()))))
        for group in distinct.values()
    ]


def _ties(trace: Trace) -> Iterator[list[Origin]]:
    """One text serves all its calls, a queue feeds the next, and a handle stands for several iterators."""
    shared: dict[object, list[Origin]] = {}
    uses_handles = any(one.kind is IteratorKind.FROM_HANDLE for one in trace.iterators)
    for iterator in trace.iterators:
        nodes = [
            iterator.site.node,
            *(stage.site.node for last in iterator.datasets for stage in last.upstream()),
        ]
        for key in (*nodes, *(["handles"] if uses_handles else [])):
            shared.setdefault(key, []).append(iterator)
    for dequeue in trace.dequeues:
        for made in queue_chain(dequeue):
            shared.setdefault(made.site.node, []).append(dequeue)
    for run in trace.runs:
        sources = sources_of(run.fetches.value)
        if not any(type(source) is GraphState for source in sources):
            shared.setdefault(run.site.node, []).extend([*origins_of(sources), *origins_read_by(run)])
    return (origins for origins in shared.values() if origins)
