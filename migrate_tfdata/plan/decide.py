"""Decide what becomes of each flow of a program.

Modules that share graph values and need no graph lose all of TF1 together. The others go on the shim, and
there each flow is judged by itself. The passes and the rules leave the analysis as it is, so asking what
rules an outcome out leaves nothing to undo.
"""

from collections.abc import Iterator

from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.survey.sites import may_need_changes
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code
from migrate_tfdata.plan.graphs import Cause, Causes, graph_neighbours, spread_causes
from migrate_tfdata.plan.native import NativeGroup
from migrate_tfdata.plan.on_shim import plan_flows_on_shim
from migrate_tfdata.plan.outcome import Plan
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.rules.libraries.rules import LibraryRules


def decide(program: list[Module], trace: Trace, causes: Causes, libraries: LibraryRules) -> Plan:
    neighbours = graph_neighbours(program, trace)
    surely_shimmed = spread_causes(neighbours, causes.all)
    free = [module for module in trace.modules if module not in surely_shimmed]
    groups = [NativeGroup(trace, modules, libraries) for modules in _groups(free, neighbours)]
    for group in groups:
        _add_obstacles(causes, group)
    plan = Plan(on_shim=spread_causes(neighbours, causes.all))
    for group in groups:
        if plan.on_shim.keys().isdisjoint(group.modules):
            group.add_to(plan)
        elif rest := [one for one in group.modules if one not in plan.on_shim and not _is_plain(one)]:
            NativeGroup(trace, rest, libraries).add_to(plan)
    barred = spread_causes(neighbours, causes.unbridgeable)
    if any(module in plan.on_shim for module in trace.modules):
        plan_flows_on_shim(plan, ShimProgram(trace, plan.on_shim, barred, causes), libraries)
    plan.on_shim |= {module: cause for module, cause in barred.items() if module in plan.on_shim}
    for module in (*trace.modules, *plan.lifted):
        if module not in plan.drafts:
            plan.drafts[module] = Draft(module)
            plan.refusals += libraries.rewrite(plan.drafts[module])
    return plan


def _add_obstacles(causes: Causes, group: NativeGroup) -> None:
    # TF2 code has no graph to keep, so the TF1 code that it calls keeps one.
    graph_modules = [module for module in group.modules if module.dialect.builds_graphs]
    for refusal in group.obstacles:
        table = causes.unbridgeable if refusal.code is Code.DATA_WOULD_DIFFER else causes.others
        for module in graph_modules:
            table.setdefault(module, Cause.of(refusal))


def _groups(modules: list[Module], neighbours: dict[Module, list[Module]]) -> Iterator[list[Module]]:
    """Modules that would take each other along to the shim."""
    members = set(modules)

    def mutual_neighbours(module: Module) -> list[Module]:
        return [other for other in neighbours[module] if other in members and module in neighbours[other]]

    waiting = dict.fromkeys(module for module in modules if may_need_changes(module))
    while waiting:
        group = reachable([next(iter(waiting))], mutual_neighbours)
        for module in group:
            waiting.pop(module, None)
        yield [module for module in modules if module in group] if len(group) > 1 else group


def _is_plain(module: Module) -> bool:
    """A script without TensorFlow changes only along with the code that it calls."""
    return module.dialect is Dialect.UNDECIDED and not module.tensorflow_uses
