"""The outcome of each flow in the modules that keep their graph.

Each flow is judged by itself (`one_flow.py`). Those that can leave the graph are then taken together
(`together.py`), and any that conflicts with the rest stays. That puts its code back into the graph, where
another flow may share it, so the question is asked again until nothing conflicts.
"""

from collections.abc import Iterable

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.survey.sites import bridged_sites
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.passes.eager_code import EagerCode
from migrate_tfdata.plan.flows import Flow
from migrate_tfdata.plan.loops_in_sessions import eager_loops
from migrate_tfdata.plan.models import Models
from migrate_tfdata.plan.one_flow import Candidate, judge
from migrate_tfdata.plan.outcome import Decision, Plan
from migrate_tfdata.plan.regions import meetings_with_tf2
from migrate_tfdata.plan.shim_program import ShimProgram
from migrate_tfdata.plan.together import OtherEagerCode, Together
from migrate_tfdata.result import Outcome
from migrate_tfdata.rules.libraries.rules import LibraryRules


def plan_flows_on_shim(plan: Plan, program: ShimProgram, libraries: LibraryRules) -> None:
    other = _other_eager_code(plan, program)
    candidates = []
    for flow in program.flows:
        verdict = judge(program, flow)
        if isinstance(verdict, Candidate):
            candidates.append(verdict)
        else:
            _record(plan, [flow], Decision(Outcome.SHIMMED, verdict))

    together = Together(program, candidates, other, libraries)
    while conflicts := together.conflicts():
        for candidate, cause in conflicts.items():
            _record(plan, [candidate.flow], Decision(Outcome.SHIMMED, cause))
        candidates = [one for one in candidates if one not in conflicts]
        together = Together(program, candidates, other, libraries)

    together.add_to(plan)
    for candidate in candidates:
        _record(plan, [candidate.flow], Decision(candidate.outcome, candidate.cause))
    _record_models(plan, program, together.models)


def _other_eager_code(plan: Plan, program: ShimProgram) -> OtherEagerCode:
    """A meeting with TF2 code that cannot be kept apart from the graph costs its line a TODO."""
    loops, code_of_loops = eager_loops(program.trace, program.select())
    meetings = []
    for frame, node in meetings_with_tf2(program.trace, program.modules):
        code = EagerCode(program.select())
        try:
            code.add(frame, node)
        except RefusalError as refusal:
            reason = f"TF1 and TF2 code meet here, and {refusal.reason}; {refusal.remedy}"
            plan.refusals.append(RefusalError(refusal.module, refusal.node, reason, Code.DATA_WOULD_DIFFER))
        else:
            meetings.append(code)
    return OtherEagerCode([*meetings, *code_of_loops], loops)


def _record_models(plan: Plan, program: ShimProgram, models: Models) -> None:
    """A model that is fed by hand is reported at the flows that give it data, or else at its run."""
    for run in models.hand_fed:
        module = run.frame.module
        if flows := program.flows_made_in(module.in_one_process):
            _record(plan, flows, Decision(Outcome.LOOPED))
        else:
            plan.decisions[module, position(run.node)] = Decision(Outcome.LOOPED, is_fed_by_hand=True)
    for module in models.bridges:
        for site in bridged_sites(module):
            plan.decisions[module, site] = Decision(Outcome.LOOPED)


def _record(plan: Plan, flows: Iterable[Flow], decision: Decision) -> None:
    for flow in flows:
        plan.decisions.update(dict.fromkeys(flow.sites(), decision))
