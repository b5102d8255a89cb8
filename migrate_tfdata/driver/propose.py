"""The new text of each module of one program: first its flows, then the files that only build the model."""

import gc
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from migrate_tfdata.analysis.focus import Focus
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.machine import TooComplexError
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.survey.focus import focus_on_data
from migrate_tfdata.analysis.survey.sites import may_need_changes
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.check.outline import Outline, outline_of
from migrate_tfdata.driver.problems import open_todos
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.emit.module import new_text
from migrate_tfdata.emit.program import write_plan
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.files.source import parse
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.plan.causes import known_causes, users_of_graphs
from migrate_tfdata.plan.decide import decide
from migrate_tfdata.plan.graphs import Cause, Causes, graph_neighbours, spread_causes
from migrate_tfdata.plan.native import NativeGroup
from migrate_tfdata.plan.outcome import Decision
from migrate_tfdata.plan.stages import dataset_stages, queue_stages
from migrate_tfdata.plan.switches import switched_off
from migrate_tfdata.result import Stages
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.rules.idle_scopes import cleared, modules_to_clear
from migrate_tfdata.rules.import_swap import swap_of_import
from migrate_tfdata.rules.libraries.rules import LibraryRules
from migrate_tfdata.rules.shim_imports import import_the_shim
from migrate_tfdata.workers import in_background

_OBJECTS_WORTH_COLLECTING = 300_000
_UNCHECKED = (
    ({"set_random_seed"}, {"shard", "skip", "take"}),
    ({"int16", "int8", "uint16", "uint8"}, {"eval", "run"}),
)


@dataclass
class Proposal:
    """What becomes of a module."""

    text: str
    is_changed: bool
    findings: list[Finding]
    cause: Cause | None = None
    """Why it keeps its graph, if it does."""
    is_all_graph: bool = False
    """It goes on the shim as it is."""
    is_run_in_steps: bool = False
    """It belongs to a model whose sessions become `Model`s."""
    decisions: dict[Position, Decision] = field(default_factory=dict)
    edits: list[Finding] = field(default_factory=list)
    stages: dict[Position, Stages] = field(default_factory=dict)
    outlines: dict[str, Outline] = field(default_factory=dict)
    """That of its new text, for the output check, if a worker had time to make it."""


def propose(
    program: list[Module], targets: Collection[Module], demoted: dict[Module, Cause]
) -> dict[Module, Proposal]:
    """The `demoted` modules go on the shim as they are."""
    libraries, causes = LibraryRules(program), known_causes(program, targets)
    causes.unbridgeable.update(demoted)
    causes.others |= _unmended(program)
    focus, shimmed = _focus(program, causes)
    changing = [one for one in program if libraries.may_change(one) or may_need_changes(one)]
    # Most of a large program only needs its import changed, which can go on while its flows are followed.
    simple = [one for one in changing if one in shimmed and not focus.starts_in(one)]
    jobs = program[0].modules.options.jobs
    with in_background(partial(_in_worker, libraries), simple, jobs, is_busy=True) as results:
        try:
            proposals = _followed(program, interpret(program[0].modules, program, focus), causes, libraries)
        except (TooComplexError, RecursionError):
            proposals = _all_shimmed(program, libraries)
        _free_trace(proposals)
        ready = dict(zip(simple, results or (), strict=False))
    for module in [module for module in changing if module not in proposals]:
        proposals[module] = ready.get(module) or _unfollowed(module, shimmed.get(module), libraries)
        proposals[module].cause = proposals[module].cause or shimmed.get(module)
        module.forget_syntax()
    return proposals | _cleared(program, targets) if not demoted else proposals


def _free_trace(followed: Collection[Module]) -> None:
    """It is full of cycles and holds the trees of its modules, and automatic collection is off."""
    for module in followed:
        module.forget_syntax()
    if gc.get_count()[0] > _OBJECTS_WORTH_COLLECTING:
        gc.collect(0)


def _unmended(program: list[Module]) -> dict[Module, Cause]:
    """A module that went on the shim since its data would differ stays there until its comment is gone."""
    return {
        module: Cause(module, todo.line, todo.column, todo.message.partition(";")[0], "mend that")
        for module in program
        if module.is_on_shim and not module.is_bridged
        for todo in open_todos(module)
    }


def _focus(program: list[Module], causes: Causes) -> tuple[Focus, dict[Module, Cause]]:
    """What to follow, and the modules that surely keep their graph. A large program adds to the causes."""
    neighbours = graph_neighbours(program)
    shimmed = spread_causes(neighbours, causes.all)
    focus = focus_on_data(program, shimmed)
    if not focus.has_all_callers and (users := users_of_graphs(program, shimmed)):
        causes.models = users | causes.models
        shimmed = spread_causes(neighbours, causes.all)
        focus = focus_on_data(program, shimmed)
    return focus, shimmed


def _cleared(program: list[Module], targets: Collection[Module]) -> dict[Module, Proposal]:
    """Scopes go from all of a program's modules that can lose them, or from none."""
    try:
        drafts = [cleared(module) for module in modules_to_clear(program, targets)]
    except RefusalError:
        return {}
    return {draft.module: _proposal(draft, None, [], []) for draft in drafts}


def _followed(
    program: list[Module], trace: Trace, causes: Causes, libraries: LibraryRules
) -> dict[Module, Proposal]:
    plan = decide(program, trace, causes, libraries)
    stages = dataset_stages(trace, plan.drafts) | queue_stages(trace)
    loops = write_plan(plan)
    proposals = {}
    for module, draft in plan.drafts.items():
        refusals = [refusal for refusal in plan.refusals if refusal.module is module]
        proposals[module] = _proposal(draft, plan.on_shim.get(module), refusals, loops.get(module, []))
        if module in plan.model_modules:
            proposals[module].is_all_graph, proposals[module].is_run_in_steps = False, True
    for (module, site), decision in plan.decisions.items():
        proposals[module].decisions[site] = decision
    for (module, site), own in stages.items():
        proposals[module].stages[site] = own
    return proposals


def _proposal(
    draft: Draft, cause: Cause | None, refusals: list[RefusalError], loops: list[LoopEdit]
) -> Proposal:
    if draft.needs_shim:
        import_the_shim(draft)
    refusals = [*refusals, *(one for one in switched_off(draft) if one.needs_person)]
    text = new_text(draft, loops)
    codes = (one.code if one.needs_person else Code.FLOW_KEPT for one in refusals)
    findings = [draft.finding(one.node, code, one.reason) for one, code in zip(refusals, codes, strict=True)]
    edits = [draft.finding(node, rule, message) for (node, rule), message in draft.explanations.items()]
    is_all_graph = draft.needs_shim and not (draft.regions or draft.imports)
    return Proposal(text, text != draft.text.text, draft.notes + findings, cause, is_all_graph, edits=edits)


def _unfollowed(module: Module, cause: Cause | None, libraries: LibraryRules) -> Proposal:
    """For a module in which only names and imports can change. It keeps its graph if there is a cause."""
    if not cause:
        group = NativeGroup(Trace(), [module], libraries)
        if not (group.obstacles and module.dialect.builds_graphs):
            return _proposal(group.drafts[module], None, group.refusals, [])
        cause = Cause.of(group.obstacles[0])
    return _swapped(module, cause, libraries) or _on_shim(module, cause, libraries)


def _swapped(module: Module, cause: Cause | None, libraries: LibraryRules) -> Proposal | None:
    swap = None if libraries.may_change(module) else swap_of_import(module)
    return swap and Proposal(swap.text, True, [], cause, is_all_graph=True, edits=[swap.explanation])


def _on_shim(module: Module, cause: Cause | None, libraries: LibraryRules) -> Proposal:
    draft = Draft(module)
    draft.needs_shim = True
    return _proposal(
        draft, cause, [*libraries.rewrite(draft), *keep_behaviour(Trace(), {module: draft}, [], set())], []
    )


def _in_worker(libraries: LibraryRules, module: Module) -> Proposal | None:
    """A cause holds its module, so a worker cannot send it back. Nor can it report a bad comment."""
    if "migrate-tfdata:" in module.modules.read(module.path).text:
        return None
    if proposal := _swapped(module, None, libraries):
        return proposal
    proposal = _on_shim(module, None, libraries)
    module.forget_syntax()
    proposal.outlines[proposal.text] = outline_of(parse(proposal.text))
    return proposal


def _all_shimmed(program: list[Module], libraries: LibraryRules) -> dict[Module, Proposal]:
    """The shim runs what cannot be followed. Only seeds and narrow integers then go unchecked."""
    reason = "the program is too large or too deeply nested to follow"
    proposals = {}
    for module in filter(may_need_changes, program):
        cause = Cause(module, 1, 1, reason, "split it up") if module.dialect.builds_graphs else None
        proposals[module] = _unfollowed(module, cause, libraries)
        mentioned = {name for routine in module.summary.routines for name in routine.mentions}
        if cause and any(mentioned & first and mentioned & second for first, second in _UNCHECKED):
            message = f"{reason}, so its seeds and narrow integers were not checked; compare with `verify`"
            proposals[module].findings.append(Finding(module.path, 1, 1, Code.DATA_WOULD_DIFFER, message))
        module.forget_syntax()
    return proposals
