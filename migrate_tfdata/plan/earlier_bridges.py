"""An earlier run's `graph_iterator` becomes a feeder, once the program's own loop runs the model."""

import ast

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.survey.sites import bridged_sites, flow_sites
from migrate_tfdata.analysis.values import Session, atoms
from migrate_tfdata.findings import Code
from migrate_tfdata.plan.sessions import loaded_with, session_owner
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.plan.switches import is_on


def liftable_bridges(program: ShimProgram) -> list[Module]:
    """The modules with bridges, if those are all of the program's input and nothing else owns its session."""
    bridged = [module for module in loaded_with(program.modules) if bridged_sites(module)]
    members = loaded_with(bridged)
    if any(flow_sites(module) or _has_other_takes(module) for module in members):
        return []
    runs = [run for run in program.trace.runs if run.site.frame.module in members]
    runs = [run for run in runs if atoms(run.sessions, Session)]
    if not runs or not all(is_on(Code.MODEL_STEP, run.site) for run in runs):
        return []
    return [] if session_owner(members, program.on_shim, program.trace) else bridged


def _has_other_takes(module: Module) -> bool:
    """Whether a `get_next` in it may belong to something other than a bridge."""
    summary = module.summary
    if any(one.name == "get_next" or "get_next_as_optional" in one.mentions for one in summary.routines):
        return True
    uses_batches = any(dotted == "compat_shims.batches" for dotted, _ in module.outside_uses)
    has_eager_iterators = uses_batches or not module.dialect.builds_graphs
    return has_eager_iterators and "get_next" in summary.attributes and not bridged_sites(module)


def has_late_takes(module: Module) -> bool:
    """Whether a bridge may be read through a handle, or inside a branch of the graph."""
    if any("string_handle" in routine.mentions for routine in module.summary.routines):
        return True
    takes = [node for node in module.syntax.scopes.attributes if node.attr == "get_next"]
    return any(_is_in_inner_function(module, take) for take in takes)


def _is_in_inner_function(module: Module, node: ast.AST) -> bool:
    around = list(module.syntax.ancestors(node))
    functions = [outer for outer in around if isinstance(outer, FUNCTIONS)]
    return len(functions) > 1 or any(isinstance(outer, ast.Lambda) for outer in around)
