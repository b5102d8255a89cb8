"""Complete the codemod's findings with what it does not see: cells, and what must be installed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.conversion import in_originals
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import is_notebook
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.requirements.advice import advice, requirements_of, unlisted_extras
from migrate_tfdata.requirements.pins import Pin, pins_in_command, pins_in_file
from migrate_tfdata.result import Result

if TYPE_CHECKING:
    from migrate_tfdata.files.notebook.source import Notebook


def complete_findings(project: Project, result: Result) -> list[Finding]:
    """Call it before anything is written, since positions refer to the files as they were."""
    pins = [(path, 0, pin) for path in project.requirement_files for pin in pins_in_file(path)]
    notebooks = dict(_notebooks(project, result.findings))
    for path, notebook in notebooks.items():
        if path in project.targets:
            pins += _pins_in_notebook(notebook)
            if notebook.language != "python":
                project.warnings.append((path, f"skipped, since its language is {notebook.language}"))
    findings = result.findings if pins else [*result.findings, *unlisted_extras(project, result.extras)]
    if notebooks:
        from migrate_tfdata.files.notebook.places import in_cells

        findings = in_cells(findings, notebooks, project.root)
    needed = requirements_of(project, result) if pins else []
    findings = findings + [
        Finding(path, pin.line, pin.column, Code.TF1_PINNED, advice(pin, needed, bool(cell)), cell or None)
        for path, cell, pin in pins
    ]
    return in_originals(findings, project.conversions, project.root)


def _notebooks(project: Project, findings: list[Finding]) -> Iterator[tuple[Path, "Notebook"]]:
    """The targets, and the others that a finding mentions. They come without their bytes, which are large."""
    for path in filter(is_notebook, project.files):
        from migrate_tfdata.files.notebook.source import Notebook

        if path in project.targets or any(
            path == item.path or path.name in item.message for item in findings
        ):
            with suppress(SourceError):
                if isinstance(notebook := project.read(path), Notebook):
                    yield path, replace(notebook, raw=b"")


def _pins_in_notebook(notebook: "Notebook") -> Iterator[tuple[Path, int, Pin]]:
    for cell in notebook.cells:
        for line, command in cell.commands:
            for pin in pins_in_command(command, line):
                yield notebook.path, cell.number, pin
