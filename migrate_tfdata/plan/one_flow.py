"""The best outcome that a flow beside a graph allows, judged by itself."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.tensorflow.iterators import structure_owner
from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import DataIterator, Effect, GraphState, Placeholder, Session, atoms
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.endings import may_take
from migrate_tfdata.flow.reading import expects_unstarted
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.eager_code import APART, EagerCode
from migrate_tfdata.passes.order import rewritten
from migrate_tfdata.plan.flows import Flow
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.plan.sessions import loaded_with, session_owner
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.plan.switches import refusal_if_off, require_rules_on
from migrate_tfdata.result import Outcome
from migrate_tfdata.symbols import curated


@dataclass(eq=False)
class Candidate:
    """A flow whose pipeline can leave the graph, unless it shares something with code that stays."""

    flow: Flow
    outcome: Outcome
    code: EagerCode
    cause: Cause | None = None
    """For a bridged flow, why it is not looped."""


def judge(program: ShimProgram, flow: Flow) -> Candidate | Cause:
    """How the flow can leave the graph, or else why it stays there."""
    if cause := next(_obstacles(program, flow), None):
        return cause
    if _only_runs_data(flow):
        native = _native_code(program, flow)
        if isinstance(native, EagerCode):
            return Candidate(flow, Outcome.NATIVE, native)
        # With no model to loop, the code stays as it is, so that another run can still make it native.
        if not _is_beside_a_model(program, flow):
            return native
    pipeline = _pipeline_code(program, flow)
    if isinstance(pipeline, Cause):
        return pipeline
    cause = _why_not_looped(program, flow)
    if cause is None:
        return Candidate(flow, Outcome.LOOPED, pipeline)
    # A bridge calls Python, so a graph that holds one cannot be stored.
    if stored := next(_causes_for(flow.entry_modules, program.causes.exported), None):
        return stored
    return Candidate(flow, Outcome.BRIDGED, pipeline, cause)


def _obstacles(program: ShimProgram, flow: Flow) -> Iterator[Cause]:
    """What rules out every outcome above the shim."""
    yield from _causes_for(flow.modules, program.barred)
    yield from _causes_for(flow.entry_modules, program.causes.reloaded)
    yield from program.named_takes.causes(flow)
    for iterator in atoms(flow.origins, DataIterator):
        if iterator.is_traced:
            reason = "it is made inside a branch or a loop of the graph"
            yield _cause(iterator.site, reason, "make it outside that branch")
        if iterator.kind.is_structure_only and not structure_owner(iterator):
            reason = "its types and shapes are not those of one dataset"
            yield _cause(iterator.site, reason, "give it one dataset's `output_types` and `output_shapes`")
    for site in [*(stage.site for stage in flow.stages), *(origin.site for origin in flow.origins)]:
        if any(frame.function and frame.function.is_cut_short for frame in site.frame.callers()):
            yield _cause(site, "this is called from more places than can be followed", APART)
    for run in flow.runs:
        if expects_unstarted(run, flow.origins):
            reason = "nothing starts the iterator before this reads it"
            yield _cause(run.site, reason, "run its initializer first")
    for stage in flow.stages:
        if stage.op == "unknown":
            reason = "this dataset comes from code that cannot be followed"
            yield _cause(stage.site, reason, "build it in this project's own code")
        if not all(isinstance(source, (Effect, Placeholder)) for source in stage.sources):
            yield _cause(stage.site, "this stage reads something that the graph computes", APART)


def _only_runs_data(flow: Flow) -> bool:
    sessions = [session for run in flow.runs for session in run.sessions]
    has_plain_sessions = all(isinstance(one, Session) and one.kind in curated.SESSIONS for one in sessions)
    reads_model = any(type(source) is GraphState for source in flow.fetched_sources)
    return bool(flow.runs) and has_plain_sessions and not reads_model


def _is_beside_a_model(program: ShimProgram, flow: Flow) -> bool:
    return any(
        module.runs_beside_a_model or program.on_shim.get(module) in program.causes.models.values()
        for module in flow.modules
    )


def _native_code(program: ShimProgram, flow: Flow) -> EagerCode | Cause:
    """The code that runs eagerly if all of the flow leaves the graph."""
    code = _eager_code(program, program.select(native=[flow]))
    if isinstance(code, Cause) or not atoms(flow.fetched_sources, Effect):
        return code
    nodes = {node for _, place in (*code.eager, *code.moved) for node in ast.walk(place)}
    for draw in program.trace.seedings.values():
        if draw.op_seed and not draw.in_dataset and draw.site.node in nodes:
            reason = "this op draws from a seed, and a graph that stays draws beside it"
            return _cause(draw.site, reason, "use a stateless random op")
    return code


def _pipeline_code(program: ShimProgram, flow: Flow) -> EagerCode | Cause:
    """The code that runs eagerly if only the flow's pipeline leaves the graph."""
    if refusal := refusal_if_off(Code.BRIDGE, [origin.site for origin in flow.origins]):
        return Cause.of(refusal)
    return _eager_code(program, program.select(fed=[flow]))


def _eager_code(program: ShimProgram, selection: Selection) -> EagerCode | Cause:
    code = EagerCode(selection)
    try:
        require_rules_on(selection)
        code.add_graph(rewritten(selection, program.readers).graph)
    except RefusalError as refusal:
        return Cause.of(refusal)
    code.add_unread_stages()
    for hazard in program.hazards:
        if code.executes(hazard.module, hazard.node):
            return Cause.of(hazard)
    return code


def _why_not_looped(program: ShimProgram, flow: Flow) -> Cause | None:
    members = loaded_with(flow.modules)
    if owner := session_owner(members, program.on_shim, program.trace):
        return owner
    in_process = [run for run in program.trace.runs if run.site.frame.module in members]
    runs = flow.runs or list(filter(may_take, in_process))
    if not any(atoms(run.sessions, Session) for run in runs):
        remedy = "fetch it with the session's `run`, in a loop of your own"
        return _cause(flow.origins[0].site, "no run of it is in sight", remedy)
    sites = [*(origin.site for origin in flow.origins), *(run.site for run in runs)]
    refusal = refusal_if_off(Code.MODEL_STEP, sites)
    return Cause.of(refusal) if refusal else None


def _causes_for(modules: Iterable[Module], causes: dict[Module, Cause]) -> Iterator[Cause]:
    return (causes[module] for module in modules if module in causes)


def _cause(site: Site, reason: str, remedy: str) -> Cause:
    return Cause.of(RefusalError(site.frame.module, site.node, reason, remedy=remedy))
