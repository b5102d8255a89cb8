"""The reasons for keeping a graph that show before anything is tried."""

from collections.abc import Collection, Iterator

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.survey.obstacles import Kind, obstacles_in
from migrate_tfdata.analysis.survey.sites import flow_sites, may_need_changes
from migrate_tfdata.plan.graphs import Cause, Causes
from migrate_tfdata.symbols import curated

_BRIDGEABLE = (Kind.MODEL, Kind.BRIDGE, Kind.PRIVATE, Kind.GONE)


def known_causes(program: list[Module], targets: Collection[Module]) -> Causes:
    causes = Causes()
    imported = set(reachable([module for module in program if module in targets], lambda m: m.imported))
    for module in (module for module in program if module.dialect.builds_graphs):
        if module not in imported and may_need_changes(module):
            reason = "this file uses it too, and is not among the given paths"
            causes.unbridgeable[module] = Cause(module, 1, 1, reason, "migrate both together")
        # Any program's graph may be loaded, since each checkpoint comes with one.
        for cause in _stored_graphs(module, curated.GRAPH_LOADERS):
            causes.unbridgeable.setdefault(module, cause)
        for cause in _checkpoints_whose_graph_is_loaded(module):
            for member in in_one_process_with(module):
                causes.exported.setdefault(member, cause)
        for cause in _stored_graphs(module, curated.EXPORTS):
            causes.models.setdefault(module, cause)
            for member in in_one_process_with(module):
                causes.exported.setdefault(member, cause)
        for kind, (line, column), reason, remedy in obstacles_in(module):
            table = (
                causes.models
                if kind in _BRIDGEABLE
                else causes.unbridgeable
                if kind in (Kind.KERAS, Kind.ESTIMATOR)
                else causes.others
            )
            table.setdefault(module, Cause(module, line, column + 1, reason, remedy))
    return causes


def users_of_graphs(program: list[Module], shimmed: Collection[Module]) -> dict[Module, Cause]:
    """For a program too large to follow as a whole: its modules that load a graph and have no flow."""
    members = set(program)
    users = reachable(shimmed, lambda module: members.intersection(module.modules.importers[module]))
    reason = "it is part of a large program that keeps its graph"
    return {
        module: Cause(module, 1, 1, reason, "port the modules that it imports")
        for module in sorted(users, key=lambda module: module.path)
        if module.dialect.builds_graphs and may_need_changes(module)
        if module not in shimmed and not flow_sites(module)
    }


def in_one_process_with(module: Module) -> list[Module]:
    scripts = reachable([module], lambda one: module.modules.importers[one])
    return reachable(scripts, lambda one: one.imported)


def _checkpoints_whose_graph_is_loaded(module: Module) -> Iterator[Cause]:
    """Each checkpoint comes with its graph, which another program of the project may go on running."""
    for cause in _stored_graphs(
        module, ("train.Saver", "train.MonitoredTrainingSession", "train.Supervisor")
    ):
        if any(any(_stored_graphs(other, ("train.import_meta_graph",))) for other in module.modules):
            yield cause._replace(reason="its checkpoints hold its graph, and this project loads such graphs")


def _stored_graphs(module: Module, names: tuple[str, ...]) -> Iterator[Cause]:
    """A bridged graph calls Python, so another process could not load it."""
    for api, use in module.tensorflow_uses:
        if api.name.startswith(names):
            line, column = min(use.positions)
            reason = f"`tf.{api.name}` stores or loads the graph, with its pipeline"
            yield Cause(module, line, column + 1, reason, "export a graph that is fed through placeholders")
