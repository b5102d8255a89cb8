"""Propose a program's new text, and put on the shim whatever the output check objects to."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.survey.missing import missing_names
from migrate_tfdata.check.flaw import Flaw, Loss, MissingName
from migrate_tfdata.check.outline import Outline
from migrate_tfdata.check.program import OutputCheck
from migrate_tfdata.check.version import Location
from migrate_tfdata.driver.propose import Proposal, propose
from migrate_tfdata.edits.lines import line_map
from migrate_tfdata.emit.finishing.star_imports import star_import_edit, with_tensorflow_after_stars
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.plan.graphs import Cause

_PLEASE_REPORT = "this is a bug in migrate-tfdata, so please report it"


def checked_proposals(
    program: list[Module], targets: Collection[Module], outlines: Mapping[Path, Outline] | None = None
) -> dict[Module, Proposal]:
    check = ProgramCheck(
        program, {module: module.modules.read(module.path).text for module in program}, outlines
    )
    proposals = _proposals(program, targets, {}, check.old_texts)
    check.take_outlines(proposals.values())
    flaws = check.flaws(_changes(proposals), targets)
    demoted: dict[Module, Cause] = {}
    notes: list[Finding] = []
    while suspects := _suspects(program, proposals, flaws, demoted):
        first = check.finding(flaws[0], _changes(proposals), Code.FAILED_CHECK, _note(flaws[0]))
        notes.append(first)
        reason, remedy = "its rewrite failed the output check", "have a release that mends that bug"
        cause = Cause(check.modules[first.path], first.line, 1, reason, remedy)
        demoted.update(dict.fromkeys(suspects, cause))
        proposals = _proposals(program, targets, demoted, check.old_texts)
        flaws = check.flaws(_changes(proposals), targets)
    for finding in (*notes, *_findings(check, flaws, _changes(proposals))):
        module = check.modules[finding.path]
        proposals.setdefault(module, Proposal(check.old_texts[module], False, [])).findings.append(finding)
    return proposals


def _proposals(
    program: list[Module],
    targets: Collection[Module],
    demoted: dict[Module, Cause],
    old_texts: Mapping[Module, str],
) -> dict[Module, Proposal]:
    proposals = propose(program, targets, demoted)
    texts = {**old_texts, **_changes(proposals)}
    for module in (module for module in program if module.summary.stars and module in targets):
        if any(texts[one] != old_texts[one] for one in (module, *module.imported)):
            text = with_tensorflow_after_stars(module, lambda one: texts.get(one, ""))
            if text != texts[module]:
                proposal = proposals.setdefault(module, Proposal(text, True, []))
                proposal.text, proposal.is_changed = text, True
                proposal.edits.append(star_import_edit(module))
    return proposals


def _note(flaw: Flaw) -> str:
    return f"this runs on the shim, since its rewrite failed the check: {flaw.message}; {_PLEASE_REPORT}"


def _findings(check: "ProgramCheck", flaws: list[Flaw], changes: Mapping[Module, str]) -> Iterator[Finding]:
    """For what is still wrong on the shim."""
    for flaw in flaws:
        if isinstance(flaw, MissingName):
            yield check.finding(
                flaw, changes, Code.REMOVED_NAME, f"{flaw.message} on TensorFlow 2; replace it"
            )
        else:
            message = f"the rewrite failed its check, since {flaw.message}; {_PLEASE_REPORT}"
            yield check.finding(flaw, changes, Code.FLOW_KEPT, message)


def _changes(proposals: dict[Module, Proposal]) -> dict[Module, str]:
    return {module: proposal.text for module, proposal in proposals.items() if proposal.is_changed}


def _suspects(
    program: list[Module], proposals: dict[Module, Proposal], flaws: list[Flaw], demoted: Collection[Module]
) -> list[Module]:
    """The flawed modules and what they import. If those can go no lower, all the others."""

    def can_go_lower(module: Module) -> bool:
        proposal = proposals.get(module)
        is_as_it_was = proposal and proposal.is_all_graph
        return module.dialect.builds_graphs and module not in demoted and bool(proposal) and not is_as_it_was

    paths = {flaw.path for flaw in flaws}
    near = reachable([module for module in program if module.path in paths], lambda module: module.imported)
    is_only_names = all(isinstance(flaw, MissingName) for flaw in flaws)
    return list(filter(can_go_lower, near)) or ([] if is_only_names else list(filter(can_go_lower, program)))


class ProgramCheck:
    """The output check, for modules in place of paths."""

    def __init__(
        self,
        program: list[Module],
        old_texts: Mapping[Module, str],
        outlines: Mapping[Path, Outline] | None = None,
    ) -> None:
        self.modules, self.old_texts = {module.path: module for module in program}, old_texts
        texts = {module.path: text for module, text in old_texts.items()}
        self._check = OutputCheck(texts, self._locate, program[0].modules.options.jobs, outlines)

    def _locate(self, importer: Path, dotted: str) -> Location | None:
        modules = self.modules[importer].modules
        _, place, members = modules.load(self.modules[importer], dotted)
        if place is None:
            return None
        home = modules.at(place)
        return Location(home.path if home else None, tuple(members))

    def take_outlines(self, proposals: Iterable[Proposal]) -> None:
        for proposal in proposals:
            self._check.add_outlines(proposal.outlines)
            proposal.outlines = {}

    def flaws(self, changes: Mapping[Module, str], targets: Collection[Module]) -> list[Flaw]:
        """Names that are known to be missing have findings of their own."""
        judged = [
            path
            for path, module in self.modules.items()
            if module in changes
            or (
                module in targets
                and (module.tensorflow_uses or any(one in changes for one in module.imported))
            )
        ]
        flaws = self._check.flaws({module.path: text for module, text in changes.items()}, judged)
        return [flaw for flaw in flaws if not self._is_reported(flaw)]

    def _is_reported(self, flaw: Flaw) -> bool:
        if not isinstance(flaw, MissingName):
            return False
        words = flaw.name.split(".")
        reported = (missing.name.split(".") for missing in missing_names(self.modules[flaw.path]))
        return any(parts[-1] in words or words[-1] in parts for parts in reported)

    def finding(self, flaw: Flaw, changes: Mapping[Module, str], code: Code, message: str) -> Finding:
        module = self.modules[flaw.path]
        is_in_new_text = module in changes and not isinstance(flaw, Loss)
        line = line_map(changes[module], self.old_texts[module])[flaw.line] if is_in_new_text else flaw.line
        return Finding(flaw.path, line, 1, code, message)
