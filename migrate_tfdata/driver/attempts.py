"""Find the highest outcome that works for each module of one program, by trying it."""

from dataclasses import dataclass, field

from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.survey.sites import may_need_changes
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.driver.stages import dataset_stages, queue_stages
from migrate_tfdata.driver.subject import Subject
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.rewrite import explained_edits, new_text, plan_native_edits, switched_off
from migrate_tfdata.edits.shim.steps import plan_shim_edits
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.plan.bridges import Bridges, plan_bridges
from migrate_tfdata.plan.graphs import Cause
from migrate_tfdata.result import Stages


@dataclass
class Proposal:
    """What becomes of a module."""

    text: str
    is_changed: bool
    findings: list[Finding]
    cause: Cause | None = None
    """Why it keeps its graph, if it does."""
    bridged: set[Position] = field(default_factory=set)
    refused: dict[Position, Cause] = field(default_factory=dict)
    edits: list[Finding] = field(default_factory=list)
    stages: dict[Position, Stages] = field(default_factory=dict)


def highest_outcomes(subject: Subject) -> dict[Module, Proposal]:
    """For the modules that were followed. Each round that fails moves one of them down, so the rounds end."""
    while True:
        attempt = _Attempt(subject)
        if not attempt.move_down(attempt.refusals) and not attempt.move_down(attempt.write()):
            return attempt.proposals()


def unfollowed(subject: Subject, module: Module, cause: Cause | None) -> Proposal:
    """For a module in which only names and imports can change. It keeps its graph if there is a cause."""
    draft = Draft(module)
    planned = (
        plan_shim_edits(Trace(), Bridges(), {module: draft})
        if cause
        else plan_native_edits(Trace(), {module: draft})
    )
    refusals = [*subject.libraries.rewrite(draft), *planned, *switched_off(draft)]
    try:
        text = new_text(draft)
    except RefusalError as refusal:
        text, refusals = draft.text.text, [*refusals, refusal]
    moving = next((refusal for refusal in refusals if not refusal.needs_person), None)
    if moving and not cause and module.dialect.builds_graphs:
        return unfollowed(subject, module, _cause(draft, moving))
    findings = draft.notes + [_finding(draft, refusal) for refusal in refusals]
    return Proposal(text, text != draft.text.text, findings, cause, edits=explained_edits(draft))


def _cause(draft: Draft, refusal: RefusalError) -> Cause:
    place = _finding(draft, refusal)
    return Cause(draft.module, place.line, place.column, refusal.reason, refusal.remedy)


def _finding(draft: Draft, refusal: RefusalError) -> Finding:
    return draft.finding(
        refusal.node, refusal.code if refusal.needs_person else Code.FLOW_KEPT, refusal.reason
    )


class _Attempt:
    def __init__(self, subject: Subject) -> None:
        self.causes = causes = subject.causes
        trace, program = subject.trace, subject.trace.modules
        self.drafts = {module: Draft(module) for module in program}
        self.refusals = [one for draft in self.drafts.values() for one in subject.libraries.rewrite(draft)]
        self.on_shim = subject.spread(causes.all)
        self.unbridged = subject.spread(causes.unbridgeable)
        self.bridges = Bridges()
        native = {module: draft for module, draft in self.drafts.items() if self._is_native(module)}
        if self.on_shim:
            wanted = subject.spread(causes.models).keys() - self.unbridged.keys() - causes.exported.keys()
            self.bridges = plan_bridges(trace, self.on_shim, wanted)
            shimmed = {module: self.drafts[module] for module in program if module in self.on_shim}
            self.refusals += plan_shim_edits(trace, self.bridges, shimmed)
        self.stages = dataset_stages(trace, self.drafts) | queue_stages(trace)
        if any(map(may_need_changes, native)):
            # To the native code, the modules on the shim are unknown code that no graph value may reach.
            trace = interpret(program[0].modules, list(native), subject.focus) if self.on_shim else trace
            self.refusals += plan_native_edits(trace, native)
            self.stages |= dataset_stages(trace, native)
        self.refusals += (refusal for draft in self.drafts.values() for refusal in switched_off(draft))
        if not self.on_shim:
            subject.forget_trace()
        self.texts = {module: draft.text.text for module, draft in self.drafts.items()}

    def _is_native(self, module: Module) -> bool:
        """A script without TensorFlow that only calls code on the shim needs no edit of either kind."""
        if module in self.on_shim or module.tensorflow_uses or module.dialect is not Dialect.UNDECIDED:
            return module not in self.on_shim
        imported = reachable([module], lambda one: one.imported)
        graphs = [one for one in imported if one.dialect.builds_graphs and one.tensorflow_uses]
        return not graphs or any(one in self.drafts and one not in self.on_shim for one in graphs)

    def write(self) -> list[RefusalError]:
        """Give each module its new text, unless its own edits were refused. Returns any new refusals."""
        spoilt = {refusal.module for refusal in self.refusals if not refusal.needs_person}
        refusals = []
        for module in (module for module in self.drafts if module not in spoilt):
            try:
                self.texts[module] = new_text(self.drafts[module])
            except RefusalError as refusal:
                refusals.append(refusal)
        self.refusals += refusals
        return refusals

    def move_down(self, refusals: list[RefusalError]) -> bool:
        moved = [self._move_down(refusal) for refusal in refusals]
        return any(moved)

    def _move_down(self, refusal: RefusalError) -> bool:
        """Says whether there was a lower outcome to move to."""
        # A flow whose data would differ stays TF1 code, so that the next run can see whether that is mended.
        if refusal.needs_person and refusal.code is not Code.DATA_WOULD_DIFFER:
            return False
        module = refusal.module
        cause = _cause(self.drafts[module], refusal)
        if refusal.needs_person:
            is_lowest = module in self.unbridged or not module.dialect.builds_graphs
            lowered, table = [] if is_lowest else [module], self.causes.unbridgeable
        elif module in self.on_shim:
            lowered, table = [module] * (module not in self.unbridged), self.causes.unbridgeable
        else:
            # TF2 code has no graph to keep, so the TF1 code that it calls keeps one.
            users = [module] if module.dialect.builds_graphs else reachable([module], lambda m: m.imported)
            lowered = [
                m for m in users if m.dialect.builds_graphs and m in self.drafts and m not in self.on_shim
            ]
            table = self.causes.others
        for one in lowered:
            table.setdefault(one, cause)
        return bool(lowered)

    def _cause_of(self, module: Module) -> Cause | None:
        if module not in self.on_shim:
            return None
        return self.unbridged.get(module) or self.causes.exported.get(module) or self.on_shim[module]

    def proposals(self) -> dict[Module, Proposal]:
        proposals = {
            module: Proposal(
                self.texts[module],
                self.texts[module] != module.original.source.text,
                draft.notes,
                self._cause_of(module),
            )
            for module, draft in self.drafts.items()
        }
        for module, draft in self.drafts.items():
            proposals[module].edits = explained_edits(draft)
        for (module, site), stages in self.stages.items():
            proposals[module].stages[site] = stages
        for iterator, sources in self.bridges.sources.items():
            calls = [iterator.site.node] if iterator.kind.is_structure_only else [one.call for one in sources]
            proposals[iterator.site.frame.module].bridged.update(map(position, calls))
        for iterator, cause in self.bridges.refused.items():
            proposals[iterator.site.frame.module].refused[position(iterator.site.node)] = cause
        for cause in self.bridges.conflicts:
            message = f"TF1 and TF2 code meet here, and {cause.reason}; {cause.remedy}"
            finding = Finding(cause.module.path, cause.line, cause.column, Code.FLOW_KEPT, message)
            proposals[cause.module].findings.append(finding)
        for refusal in self.refusals:
            proposals[refusal.module].findings.append(_finding(self.drafts[refusal.module], refusal))
        return proposals
