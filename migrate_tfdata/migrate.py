"""The codemod, from end to end: files -> analysis -> plan -> edits -> result."""

import gc
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.modules import Dialect, Module, Modules, reachable
from migrate_tfdata.analysis.survey.parsers import modules_round_parsers
from migrate_tfdata.analysis.survey.programs import programs_to_analyse
from migrate_tfdata.analysis.survey.sites import may_need_changes
from migrate_tfdata.check.outline import Outline
from migrate_tfdata.driver.checking import checked_proposals
from migrate_tfdata.driver.outcomes import add_rewritten, add_unwritten
from migrate_tfdata.driver.problems import Problems
from migrate_tfdata.driver.propose import Proposal
from migrate_tfdata.files.project import Project
from migrate_tfdata.findings import Code, Finding, Severity
from migrate_tfdata.options import Options
from migrate_tfdata.python2.findings import python2_findings
from migrate_tfdata.python2.survey import Survey
from migrate_tfdata.reading import Reading, read_files
from migrate_tfdata.requirements.extras import extras_in
from migrate_tfdata.result import Change, Result

# One of a program's files cannot be rewritten, and the others would run on neither version without it.
_SPOIL_THE_PROGRAM = (Code.FILE_KEPT, Code.FLOW_KEPT, Code.INTERNAL_ERROR, Code.OUTSIDE_PATHS)


def migrate(project: Project, options: Options, advance: Callable[[], None]) -> Result:
    # A run makes millions of objects, and searching them for cycles again and again would double its time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return _migrate(project, options, advance)
    finally:
        gc.unfreeze()
        if was_enabled:
            gc.enable()


def _migrate(project: Project, options: Options, advance: Callable[[], None]) -> Result:
    result = Result()
    survey = Survey(project)
    modules, outlines, signs = Modules(project.root, cache(project.read), options), {}, {}
    for path, reading in read_files(project, survey, options.jobs):
        if isinstance(reading, Reading):
            modules.add(path, reading.summary)
            signs[path] = reading.python2_signs
            if reading.outline:
                outlines[path] = reading.outline
        elif path in project.targets:
            result.findings.append(reading)
        advance()
    decide_dialects(modules, Dialect[options.assume.upper()] if options.assume else None)
    run = _Run(modules, [module for module in modules if module.path in project.targets], outlines)
    result.extras = extras_in(run.targets)
    programs = list(programs_to_analyse(modules, run.targets))
    gc.freeze()  # All that is here now lasts, so the collections after each trace can pass over it.
    for program in programs:
        run.propose(program)
    outlines.clear()
    for together in run.speed_up(result):
        programs = _joined(programs, together)

    for module in run.targets:
        run.report(module, result)
    for program in programs:
        result.changes.append(run.changes(module for module in program if module in run.targets))
    # A program's files depend on each other, but a comment depends on nothing.
    in_programs = {module for program in programs for module in program}
    result.changes += [run.changes([module]) for module in run.targets if module not in in_programs]
    result.findings += python2_findings(survey, signs, options.allows, is_converted=options.converts_python2)
    result.changes = [group for group in result.changes if group]
    return result


def _joined(programs: list[list[Module]], together: set[Module]) -> list[list[Module]]:
    joined = together.union(*(program for program in programs if together.intersection(program)))
    apart = [program for program in programs if together.isdisjoint(program)]
    return [*apart, sorted(joined, key=lambda module: module.path)]


class _Run:
    def __init__(self, modules: Modules, targets: list[Module], outlines: dict[Path, Outline]) -> None:
        self.modules, self.targets, self.outlines = modules, dict.fromkeys(targets), outlines
        self.problems = Problems(modules)
        self.proposals: dict[Module, Proposal] = {}
        self.checked: dict[Module, str] = {}
        """The new texts as the output check saw them."""
        self.changed: set[Module] = set()
        self.unwritten: dict[Module, Finding] = {}
        """The modules that stay as they were, each with the cause."""
        for module in targets:
            self.problems.add_missing_names(module)

    def propose(self, program: list[Module]) -> None:
        try:
            proposals = checked_proposals(program, self.targets, self.outlines)
        except RecursionError:
            self._give_up(program, Code.FILE_KEPT, "the code is nested too deeply to rewrite")
        except Exception as error:
            *_, place = traceback.extract_tb(error.__traceback__)
            cause = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
            self._give_up(
                program, Code.INTERNAL_ERROR, f"a bug in migrate-tfdata stopped the rewrite ({cause})"
            )
        else:
            for module, proposal in proposals.items():
                self._accept(module, proposal)
        for module in program:
            module.forget_syntax()
            self._note_unwritten(module, program)

    def _note_unwritten(self, module: Module, program: list[Module]) -> None:
        for finding in self.problems.findings[module]:
            # The dialect of a module may rest on that of its importers, which a rewrite would change.
            is_undecided = finding.code is Code.UNKNOWN_DIALECT
            if finding.code in _SPOIL_THE_PROGRAM or (is_undecided and self.modules.importers[module]):
                self.unwritten = dict.fromkeys(program, finding) | self.unwritten
            elif is_undecided:
                self.unwritten.setdefault(module, finding)

    def _give_up(self, program: list[Module], code: Code, message: str) -> None:
        for module in filter(may_need_changes, program):
            self.problems.add(module, Finding(module.path, 1, 1, code, message))

    def _accept(self, module: Module, proposal: Proposal) -> None:
        self.proposals[module] = proposal
        is_changed = proposal.is_changed
        if module in self.targets:
            if is_changed:
                self.changed.add(module)
                self.checked[module] = proposal.text
        elif is_changed and module in self._needed:
            message = "it needs rewriting, but is not among the given paths"
            self.problems.add(module, Finding(module.path, 1, 1, Code.OUTSIDE_PATHS, message))
        for finding in proposal.findings:
            if finding.code.severity is not Severity.NOTE and module in self._needed:
                self.problems.add(module, finding)

    @cached_property
    def _needed(self) -> set[Module]:
        """What the targets load when they run."""
        return set(reachable(self.targets, lambda module: module.imported))

    def speed_up(self, result: Result) -> Iterator[set[Module]]:
        """Yields the modules that are changed together."""
        writable = dict.fromkeys(module for module in self.targets if module not in self.unwritten)
        for module in writable:
            if members := modules_round_parsers(module, self._may_be_eager):
                from migrate_tfdata.driver.speed import speed_up

                migrated = {m: self.proposals[m].text for m in members if m in writable and m in self.changed}
                texts, findings = speed_up(module, members, migrated, writable)
                listed = result.edits if texts else result.findings
                listed += [finding for finding in findings if finding not in listed]
                for member, text in texts.items():
                    self.proposals.setdefault(member, Proposal(text, True, [])).text = text
                self.changed.update(texts)
                yield from [set(texts)] if texts else ()

    def _may_be_eager(self, module: Module) -> bool:
        """On the shim, a pipeline is eager only inside an `eager()` scope."""
        proposal = self.proposals.get(module)
        is_all_graph = proposal and proposal.is_all_graph and not module.is_bridged
        return module in self.targets and module not in self.unwritten and not is_all_graph

    def report(self, module: Module, result: Result) -> None:
        self.problems.add_open_todos(module)
        own = self.problems.findings[module]
        result.findings += own
        if module in self.unwritten:
            needs_changes = module in self.changed or (
                module.dialect.builds_graphs and may_need_changes(module)
            )
            add_unwritten(result, module, own, self.unwritten[module], needs_changes)
        else:
            proposal = self.proposals.get(module, Proposal("", False, []))
            result.findings += [found for found in proposal.findings if found.code.severity is Severity.NOTE]
            add_rewritten(result, module, proposal, module in self.changed, self.problems)
            module.forget_syntax()

    def changes(self, modules: Iterable[Module]) -> list[Change]:
        may_change = (
            one
            for one in modules
            if one in self.changed or self.problems.findings[one] or one.summary.has_todos
        )
        return [change for change in map(self._change, may_change) if change.text != change.source.text]

    def _change(self, module: Module) -> Change:
        source = self.modules.read(module.path)
        if module in self.unwritten:
            return Change(source, source.text)
        text = self.proposals[module].text if module in self.changed else source.text
        commented = self.problems.with_comments(module, source.text, text)
        return Change(source, commented, is_parsed=commented == self.checked.get(module))
