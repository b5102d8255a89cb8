"""The reasons for keeping a graph that show before anything is tried."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from migrate_tfdata.analysis.modules import Module, Modules, reachable
from migrate_tfdata.analysis.survey.obstacles import Kind, obstacles_in
from migrate_tfdata.analysis.survey.sites import flow_sites, may_need_changes
from migrate_tfdata.plan.graphs import Cause, Causes
from migrate_tfdata.symbols import curated

_SAVERS = ("train.Saver", "train.MonitoredTrainingSession", "train.Supervisor")
_META_LOADERS = ("train.import_meta_graph",)
_TENSOR_NAMES = re.compile(r"return_elements|get_collection|input_map|:0['\"]")
_LOOKUPS = ("as_graph_element", "get_operation_by_name", "get_operations", "get_tensor_by_name")


def known_causes(program: list[Module], targets: Collection[Module]) -> Causes:
    causes, loaders = Causes(), _Loaders(program[0].modules)
    imported = set(reachable([module for module in program if module in targets], lambda m: m.imported))
    for module in program:
        if not module.dialect.builds_graphs:
            continue
        if module not in imported and may_need_changes(module):
            reason = "this file uses it too, and is not among the given paths"
            causes.unbridgeable[module] = Cause(module, 1, 1, reason, "migrate both together")
        _add_stored_graphs(module, causes, loaders)
        # A module keeps its first cause, and a name that only the shim has explains the least.
        obstacles = sorted(obstacles_in(module), key=lambda one: one.kind is Kind.SHIM_ONLY)
        for kind, (line, column), reason, remedy in obstacles:
            _table_for(kind, causes).setdefault(module, Cause(module, line, column + 1, reason, remedy))
    return causes


def _table_for(kind: Kind, causes: Causes) -> dict[Module, Cause]:
    if kind in (Kind.MODEL, Kind.PRIVATE, Kind.GONE, Kind.SHIM_ONLY):
        return causes.models
    if kind in (Kind.KERAS, Kind.ESTIMATOR):
        return causes.unbridgeable
    return causes.others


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


class _Loaders:
    """The modules of a project that load stored graphs. They are searched for once, and on first need."""

    def __init__(self, project: Modules) -> None:
        self._project = project

    @cached_property
    def of_checkpoints(self) -> list[Module]:
        return self._users_of(_META_LOADERS)

    @cached_property
    def run_checkpoints(self) -> bool:
        return any(map(_looks_up_tensors, self.of_checkpoints))

    @cached_property
    def run_exports(self) -> bool:
        return any(map(_looks_up_tensors, self._users_of(curated.GRAPH_LOADERS)))

    def _users_of(self, names: tuple[str, ...]) -> list[Module]:
        return [module for module in self._project if any(_stored_graphs(module, names))]


def _add_stored_graphs(module: Module, causes: Causes, loaders: _Loaders) -> None:
    """A loader that looks up tensors may run the stored pipeline, or feed it by its names."""
    for cause in _stored_graphs(module, (*curated.EXPORTS, *curated.GRAPH_LOADERS)):
        causes.models.setdefault(module, cause)

    def add(cause: Cause, is_run_again: bool) -> None:
        table = causes.reloaded if is_run_again else causes.exported
        for member in module.in_one_process:
            table.setdefault(member, cause)

    for cause in _stored_graphs(module, curated.EXPORTS):
        add(cause, loaders.run_exports or "make_saveable" in cause.reason)
    for cause in _stored_graphs(module, _SAVERS):
        if loaders.of_checkpoints:
            reason = "its checkpoints hold its graph, and this project loads such graphs"
            add(cause._replace(reason=reason), loaders.run_checkpoints)
    # A graph that is imported beside a pipeline may be that of an earlier run, with this pipeline in it.
    if cause_of_load := next(_stored_graphs(module, curated.GRAPH_LOADERS), None):
        add(cause_of_load, _looks_up_tensors(module))


def _looks_up_tensors(module: Module) -> bool:
    routines = (routine for one in module.in_one_process for routine in one.summary.routines)
    is_named = _TENSOR_NAMES.search(module.modules.read(module.path).text)
    return bool(is_named) or any(not routine.mentions.isdisjoint(_LOOKUPS) for routine in routines)


def _stored_graphs(module: Module, names: tuple[str, ...]) -> Iterator[Cause]:
    """A bridged graph calls Python, so another process could not load it."""
    for api, use in module.tensorflow_uses:
        if api.name.startswith(names):
            line, column = min(use.positions)
            reason = f"`tf.{api.name}` stores or loads the graph, with its pipeline"
            remedy = "export a graph that is fed through placeholders"
            if "make_saveable" in api.name:
                remedy = "save a count of the elements instead, and `skip` that many when you resume"
            yield Cause(module, line, column + 1, reason, remedy)
