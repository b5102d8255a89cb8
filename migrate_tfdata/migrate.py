"""The codemod, from end to end: files -> analysis -> plan -> edits -> result."""

import gc
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.modules import Dialect, Module, Modules, Syntax, reachable
from migrate_tfdata.analysis.summary import Position, Summary
from migrate_tfdata.driver.attempts import Proposal
from migrate_tfdata.driver.outcomes import add_held, add_rewritten
from migrate_tfdata.driver.propose import propose
from migrate_tfdata.edits.emit.lines import line_map
from migrate_tfdata.edits.todo import with_todos
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import SourceError
from migrate_tfdata.findings import Code, Finding, Severity
from migrate_tfdata.options import Options
from migrate_tfdata.plan.obstacles import Kind, obstacles_in
from migrate_tfdata.plan.parsers import modules_round_parsers
from migrate_tfdata.plan.programs import programs_to_analyse
from migrate_tfdata.plan.sites import may_need_changes
from migrate_tfdata.result import Change, Result
from migrate_tfdata.workers import in_background

# These stay until the code changes. An option settles the others.
_NEEDS_EDITING = (Code.REMOVED_NAME, Code.DATA_WOULD_DIFFER)


def migrate(project: Project, options: Options, advance: Callable[[], None]) -> Result:
    # A run makes millions of objects, and searching them for cycles again and again would double its time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return _migrate(project, options, advance)
    finally:
        if was_enabled:
            gc.enable()


def _migrate(project: Project, options: Options, advance: Callable[[], None]) -> Result:
    result = Result()
    modules = _read_modules(project, options, result, advance)
    decide_dialects(modules, Dialect[options.assume.upper()] if options.assume else None)
    run = _Run(modules, [module for module in modules if module.path in project.targets])
    programs = list(programs_to_analyse(modules, run.targets))
    for program in sorted(programs, key=len):
        # What the last program left is garbage by now. The largest comes last, so it is never searched.
        gc.collect(0)
        run.propose(program)
    for together in run.speed_up(result):
        programs = _joined(programs, together)

    for module in run.targets:
        run.report(module, result)
    for program in programs:
        # A program's files depend on each other, but a comment depends on nothing.
        result.changes.append(run.changes(m for m in program if m in run.targets and m not in run.holds))
    result.changes += [run.changes([module]) for module in run.targets if module in run.holds]
    result.changes = [group for group in result.changes if group]
    return result


def _joined(programs: list[list[Module]], together: set[Module]) -> list[list[Module]]:
    joined = together.union(*(program for program in programs if together.intersection(program)))
    apart = [program for program in programs if together.isdisjoint(program)]
    return [*apart, sorted(joined, key=lambda module: module.path)]


class _Run:
    def __init__(self, modules: Modules, targets: list[Module]) -> None:
        self.modules, self.targets = modules, dict.fromkeys(targets)
        self._read = lru_cache(1)(modules.read)
        self.holds: dict[Module, Finding] = {}
        self.problems: dict[Module, list[Finding]] = {module: [] for module in modules}
        self.proposals: dict[Module, Proposal] = {}
        self.changed: set[Module] = set()
        for module in modules:
            for _, (line, column), reason, remedy in obstacles_in(module, partial(self._is_removed, module)):
                self._add(
                    module, Finding(module.path, line, column + 1, Code.REMOVED_NAME, f"{reason}; {remedy}")
                )

    def _is_removed(self, module: Module, kind: Kind, position: Position) -> bool:
        return kind is Kind.GONE and self._allows(module, Code.REMOVED_NAME, position[0])

    def _allows(self, module: Module, code: Code, line: int) -> bool:
        return self.modules.options.allows(code, self._read(module.path), line)

    def _add(self, module: Module, finding: Finding) -> None:
        can_be_off = finding.code in _NEEDS_EDITING or finding.code.is_trap
        if can_be_off and not self._allows(module, finding.code, finding.line):
            return
        if finding not in self.problems[module]:
            self.problems[module].append(finding)

    def propose(self, program: list[Module]) -> None:
        try:
            proposals = propose(program, self.targets)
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
        problems = (finding for module in program for finding in self.problems[module])
        if cause := next(
            (one for one in problems if not (one.code.is_trap or one.code in _NEEDS_EDITING)), None
        ):
            self.holds.update(dict.fromkeys(program, cause))
        for module in program:
            module.forget_syntax()

    def _give_up(self, program: list[Module], code: Code, message: str) -> None:
        for module in filter(may_need_changes, program):
            self._add(module, Finding(module.path, 1, 1, code, message))

    def _accept(self, module: Module, proposal: Proposal) -> None:
        self.proposals[module] = proposal
        is_changed = proposal.is_changed
        if module in self.targets:
            self.changed.update([module] * is_changed)
        elif is_changed and module in self._needed:
            message = "it needs rewriting, but is not among the given paths"
            self._add(module, Finding(module.path, 1, 1, Code.OUTSIDE_PATHS, message))
        for finding in proposal.findings:
            if finding.code.severity is not Severity.NOTE and module in self._needed:
                self._add(module, finding)

    @cached_property
    def _needed(self) -> set[Module]:
        """What the targets load when they run."""
        return set(reachable(self.targets, lambda module: module.imported))

    def speed_up(self, result: Result) -> Iterator[set[Module]]:
        """Yields the modules that are changed together."""
        writable = dict.fromkeys(module for module in self.targets if module not in self.holds)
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
        is_all_graph = proposal and proposal.cause and "eager" not in proposal.text
        return module in self.targets and module not in self.holds and not is_all_graph

    def report(self, module: Module, result: Result) -> None:
        result.findings += self.problems[module]
        if module in self.holds:
            needs_changes = module in self.changed or (
                module.dialect.builds_graphs and may_need_changes(module)
            )
            add_held(result, module, self.problems[module], self.holds[module], needs_changes)
        elif proposal := self.proposals.get(module):
            result.findings += [found for found in proposal.findings if found.code.severity is Severity.NOTE]
            add_rewritten(result, module, proposal, module in self.changed)
        else:
            add_rewritten(result, module, Proposal("", False, []), is_changed=False)

    def changes(self, modules: Iterable[Module]) -> list[Change]:
        changes = (self._change(one) for one in modules if one in self.changed or self.problems[one])
        return [change for change in changes if change.text != change.source.text]

    def _change(self, module: Module) -> Change:
        source = self.modules.read(module.path)
        is_rewritten = module in self.changed and module not in self.holds
        text = self.proposals[module].text if is_rewritten else source.text
        if todos := [finding for finding in self.problems[module] if finding.code in _NEEDS_EDITING]:
            lines = line_map(source.text, text)
            text = with_todos(text, ((lines[finding.line], finding.message) for finding in todos))
        return Change(source, text)


def _read_modules(project: Project, options: Options, result: Result, advance: Callable[[], None]) -> Modules:
    modules = Modules(project.root, project.read, options)
    summary_of = partial(_summary, project)
    with in_background(summary_of, project.files, options.jobs) as summaries:
        for path, summary in zip(project.files, summaries or map(summary_of, project.files), strict=True):
            if isinstance(summary, Summary):
                modules.add(path, summary)
            elif path in project.targets:
                result.findings.append(summary)
            advance()
    return modules


def _summary(project: Project, path: Path) -> Summary | Finding:
    try:
        return Syntax(project.read(path)).summary()
    except SourceError as error:
        return error.finding(path)
