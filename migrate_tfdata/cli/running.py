"""Run the codemod on each project under its settings, then check the changes and write them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.cli.preparing import prepare
from migrate_tfdata.cli.review import complete_findings
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import Source
from migrate_tfdata.files.write import write_in_place
from migrate_tfdata.findings import Code, Finding, Severity
from migrate_tfdata.options import Options
from migrate_tfdata.report import console
from migrate_tfdata.report.run import Run
from migrate_tfdata.result import Change, Outcome, Result, Stages
from migrate_tfdata.settings.pyproject import Settings
from migrate_tfdata.settings.switches import Switches

if TYPE_CHECKING:
    from migrate_tfdata.files.hook import Hook


def run_codemod(
    projects: list[Project],
    tables: list[Settings],
    flags: Settings,
    *,
    in_place: bool,
    hook: "Hook | None" = None,
) -> Run:
    run = Run()
    # Every project is analysed before any is written, since one root can lie inside another.
    with console.progress(sum(len(project.files) for project in projects)) as advance:
        for project, table in zip(projects, tables, strict=True):
            if hook:
                hook.keep_to_tracked_files(project)
            _analyse(run, project, table, flags, advance)
    for project, result in run.parts:
        groups, refused = prepare(project, result.changes, flags.jobs)
        if in_place and hook:
            groups, set_aside = hook.without_unstaged_changes(groups)
            refused += set_aside
        if in_place:
            groups, failed = write_in_place(project.root, groups)
            refused += failed
        _take_back(run, result, {finding.path for finding in refused})
        run.findings += refused
        run.replacements += (item for group in groups for item in group)
    run.replacements.sort(key=lambda item: item.path)
    return run


def _take_back(run: Run, result: Result, unwritten: set[Path]) -> None:
    """The outcomes and the notes of files that were not written are about code that does not exist."""
    result.flows = [
        replace(flow, outcome=Outcome.MANUAL, stages=Stages(flow.stages.before))
        if flow.path in unwritten
        else flow
        for flow in result.flows
    ]
    run.findings = [
        found
        for found in run.findings
        if found.path not in unwritten or found.code.severity is not Severity.NOTE
    ]


def _analyse(
    run: Run, project: Project, table: Settings, flags: Settings, advance: Callable[[], None]
) -> None:
    if table.exclude or flags.exclude:
        from migrate_tfdata.settings.exclusions import exclude_from

        exclude_from(project, table, flags)
    switches = Switches(table, flags)
    optimize = bool(table.optimize if flags.optimize is None else flags.optimize)
    converts = bool(table.python2 if flags.python2 is None else flags.python2)
    options = Options(flags.assume or table.assume, flags.jobs, switches.allows, optimize, converts)
    if converts:
        result = _convert_and_migrate(project, options, advance, is_asked_for=bool(flags.python2))
    else:
        result = _migrate(project, options, advance)

    # The codemod has asked about the other findings itself, since they decide what it rewrites.
    sources = {change.source.path: change.source for group in result.changes for change in group}
    result.findings = [
        found
        for found in result.findings
        if found.code.severity is not Severity.NOTE
        or switches.allows(found.code, sources.get(found.path) or project.read(found.path), found.line)
    ]
    run.findings += project.failures
    run.findings += (
        found
        for found in complete_findings(project, result)
        if found.code is not Code.TF1_PINNED
        or switches.allows(found.code, Source(found.path, b"", ""), found.line)
    )
    run.findings += (risk for conversion in project.conversions.values() for risk in conversion.risks)
    switches.require_valid_comments()
    run.suppressed.update(code for code, path, _ in switches.suppressed if _is_reported_on(project, path))
    run.parts.append((project, result))


def _is_reported_on(project: Project, path: Path) -> bool:
    return path in project.targets or path in project.requirement_files


def _convert_and_migrate(
    project: Project, options: Options, advance: Callable[[], None], *, is_asked_for: bool
) -> Result:
    from migrate_tfdata.python2.convert import convert_project

    errors = convert_project(project, options.allows)
    if is_asked_for and not (errors or project.conversions):
        message = "found no file to convert; to mark one as Python 2, start it with `#!/usr/bin/env python2`"
        project.warnings.append((project.root, message))
    result = _migrate(project, options, advance)
    # The conversion's error says more than the codemod's, which would name `--python2` again.
    failed = {error.path for error in errors}
    result.findings = [
        one for one in result.findings if one.path not in failed or one.code is not Code.INVALID_SYNTAX
    ]
    project.failures += errors
    changed = {change.source.path for group in result.changes for change in group}
    for path in project.conversions:
        result.edits.append(Finding(path, 1, 1, Code.PYTHON_3, "converted from Python 2"))
        if path not in changed:
            source = project.read(path)
            result.changes.append([Change(source, source.text)])
    return result


def _migrate(project: Project, options: Options, advance: Callable[[], None]) -> Result:
    from migrate_tfdata.migrate import migrate

    try:
        return migrate(project, options, advance)
    except Exception as error:
        # A traceback would exit with 1, which means that the run worked, and would lose standard input.
        message = f"not rewritten: a bug in migrate-tfdata stopped the run ({type(error).__name__})"
        return Result(
            findings=[Finding(path, 1, 1, Code.INTERNAL_ERROR, message) for path in project.targets]
        )
