"""What a run prints once it is over."""

import os
from pathlib import Path

from migrate_tfdata import terminal
from migrate_tfdata.files.source import is_notebook
from migrate_tfdata.report import console
from migrate_tfdata.report.run import Run


def print_diffs(run: Run) -> None:
    from migrate_tfdata.report.diff import notebook_diff, unified_diff

    if run.base != Path.cwd():
        terminal.tell(f"the patch applies in {terminal.shown(run.base)}")
    for item in run.replacements:
        diff = notebook_diff if is_notebook(item.path) else unified_diff
        name = Path(os.path.relpath(item.path, run.base)).as_posix()
        console.print_diff(diff(name, item.old, item.new))


def print_findings(run: Run, output_format: str | None, *, to_stderr: bool) -> None:
    """Where the code takes standard output, a format from the settings gives way to text."""
    if to_stderr and output_format != "github":
        output_format = None
    if output_format in (None, "text"):
        console.print_findings(run.findings, to_stderr=to_stderr)
        return

    from migrate_tfdata.report.formats import rendered
    from migrate_tfdata.report.gather import gather

    if output_format == "github":
        from migrate_tfdata.report.formats.annotations import annotations

        for line in annotations(gather(run)):
            console.print_line(line, to_stderr=to_stderr)
    else:
        terminal.emit(rendered(gather(run), f".{output_format}"))


def print_summary(run: Run) -> None:
    for project, _ in run.parts:
        for path, warning in project.warnings:
            terminal.tell(f"warning: {terminal.shown(path)}: {warning}")
    if not run.targets:
        terminal.tell("warning: no Python files or notebooks found; excluded or ignored files are skipped")
    if run.suppressed:
        terminal.tell(console.suppressed_summary(run.suppressed))
    terminal.tell(console.file_summary(run))
    terminal.tell(console.flow_summary(run.flows))
