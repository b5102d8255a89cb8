"""A model that a loop feeds by hand is looped too, although it has no pipeline."""

import ast
from collections.abc import Collection

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.survey.sites import bridged_sites, trains
from migrate_tfdata.analysis.trace import Run, Site
from migrate_tfdata.analysis.values import GraphState, Session, atoms, sources_of
from migrate_tfdata.findings import Code
from migrate_tfdata.plan.flows import Flow
from migrate_tfdata.plan.sessions import session_owner
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.plan.switches import is_on


def hand_fed_runs(program: ShimProgram, native: Collection[Flow]) -> list[Site]:
    """The first such run in each module, where no pipeline is left in the graph."""
    first: dict[Module, Site] = {}
    for run in program.trace.runs:
        module = run.site.frame.module
        if module in first or not _feeds_batches_to_a_model(run) or not is_on(Code.MODEL_STEP, run.site):
            continue
        if _can_be_looped(program, module, native):
            first[module] = run.site
    return list(first.values())


def _feeds_batches_to_a_model(run: Run) -> bool:
    """Whether a loop feeds a model one batch after another here, and not the same data each time."""
    feed = run.feed.node if run.feed else None
    if feed is None or not atoms(run.sessions, Session):
        return False
    loops = {loop for loop in run.site.loops if isinstance(loop[1], (ast.For, ast.While, ast.ListComp))}
    values = feed.values if isinstance(feed, ast.Dict) else [feed]
    reads = [node for value in values for node in ast.walk(value)]
    definitions = [found for read in reads for found in run.site.frame.reaching.get(read, ())]
    varies = any(loops.intersection(found.site.loops) for found in definitions)
    return varies and bool(atoms(sources_of(run.fetches.value), GraphState))


def _can_be_looped(program: ShimProgram, module: Module, native: Collection[Flow]) -> bool:
    if module not in program.modules or module in program.barred:
        return False
    members = module.in_one_process
    if any(flow not in native for flow in program.flows_made_in(members)) or any(map(bridged_sites, members)):
        return False
    return trains(members) and not session_owner(members, program.on_shim, program.trace)
