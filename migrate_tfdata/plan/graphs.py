"""Modules that share a graph go on the shim together."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from migrate_tfdata.analysis.keras import model_sources
from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.survey.sites import flow_sites
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import (
    DataIterator,
    Initializer,
    Plumbing,
    Session,
    Value,
    built_in,
    leaves,
)
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.symbols.fates import is_op


class Cause(NamedTuple):
    """Why code stays in a graph, and what would let it leave."""

    module: Module
    line: int
    column: int
    reason: str
    remedy: str

    @classmethod
    def of(cls, refusal: RefusalError) -> "Cause":
        line, column = position(refusal.node)
        return cls(refusal.module, line, column + 1, refusal.reason, refusal.remedy)


@dataclass
class Causes:
    models: dict[Module, Cause] = field(default_factory=dict)
    """Their graphs can be fed by eager pipelines."""
    unbridgeable: dict[Module, Cause] = field(default_factory=dict)
    others: dict[Module, Cause] = field(default_factory=dict)
    exported: dict[Module, Cause] = field(default_factory=dict)
    """Their pipelines may be in a graph that is written to a file. This does not spread."""
    reloaded: dict[Module, Cause] = field(default_factory=dict)
    """The same, where the project loads such a graph and looks up its tensors."""

    @property
    def all(self) -> dict[Module, Cause]:
        return self.models | self.others | self.unbridgeable


def graph_neighbours(program: Collection[Module], trace: Trace | None = None) -> dict[Module, list[Module]]:
    """Which modules each one would take along to the shim. Without a trace, those that it is sure to."""
    builders = {module for module in program if any(is_op(api.name) for api, _ in module.tensorflow_uses)}
    if trace:
        builders.update(frame.module for frame in trace.frames if frame.builds_ops or frame.handles_plumbing)
    neighbours = {
        module: [imported for imported in module.imported if imported in builders] for module in program
    }
    for module in program:
        # The values that pass between these cannot be followed.
        loaded_builders = [loaded for loaded in module.loaded_by_name if loaded in builders]
        for source in (*loaded_builders, *_may_hold_graphs_of(module)):
            if source in neighbours:
                neighbours[source].append(module)
    links = [(module, source) for module in program for source in model_sources(module)]
    if trace:
        links += _links(trace)
    for first, second in dict.fromkeys(links):
        if first is not second and second in neighbours:
            neighbours[first].append(second)
            neighbours[second].append(first)
    return neighbours


def _may_hold_graphs_of(module: Module) -> list[Module]:
    """A script without a flow is not followed, so it may do anything with what it imports."""
    is_script = module.tensorflow_uses and not module.is_imported_by_tensorflow_code
    if is_script and module.dialect is Dialect.TF1 and not flow_sites(module):
        return reachable([module], lambda one: one.imported)[1:]
    return module.graph_sources


def spread_causes(neighbours: dict[Module, list[Module]], own: dict[Module, Cause]) -> dict[Module, Cause]:
    causes, pending = dict(own), list(own)
    for module in pending:
        for neighbour in neighbours[module]:
            if neighbour not in causes and neighbour.dialect.builds_graphs:
                causes[neighbour] = causes[module]
                pending.append(neighbour)
    return causes


def _links(trace: Trace) -> Iterator[tuple[Module, Module]]:
    """Pairs of modules of which one builds ops for the other, or hands it something that it built."""
    yield from trace.model_links
    for frame in trace.frames:
        if frame.caller and (frame.ops or frame.builds_ops or frame.handles_plumbing):
            yield frame.module, frame.caller.module
        if frame.function is None and frame.caller is None and frame.ops:
            yield from ((frame.module, importer) for importer in frame.module.modules.importers[frame.module])
        shared = [read for read in frame.captured if _belongs_to_a_graph(frame.values.get(read, ()))]
        shared += [node for node, found in frame.definitions.items() if built_in(found.value)]
        for node in shared:
            yield from ((frame.module, found.site.frame.module) for found in frame.reaching.get(node, ()))


def _belongs_to_a_graph(value: Value) -> bool:
    is_plumbing = any(
        isinstance(one, (DataIterator, Initializer, Plumbing, Session)) for one in leaves(value)
    )
    return is_plumbing or bool(built_in(value))
