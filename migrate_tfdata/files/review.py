"""Complete the codemod's findings with what it does not see: cells, and the lines that install TF1."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.conversion import in_originals
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.pins import Pin, pins_in_command, pins_in_file
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import is_notebook
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.result import Result

if TYPE_CHECKING:
    from migrate_tfdata.files.notebook.source import Notebook

_TENSORFLOW = ("tensorflow", ">=2.16")
_PROVIDERS = {"tf_keras": ("tf-keras", ">=2.16"), "compat_shims": ("migrate-tfdata", "")}
_IMPORT = rf"(?m)^[ \t]*(?:from|import(?:[ \t]+[\w. ]+,)*)[ \t]+({'|'.join(_PROVIDERS)})\b"


def complete_findings(project: Project, result: Result) -> list[Finding]:
    """Call it before anything is written, since positions refer to the files as they were."""
    findings = result.findings
    pins = [(path, 0, pin) for path in project.requirement_files for pin in pins_in_file(path)]
    if notebooks := dict(_notebooks(project, findings)):
        from migrate_tfdata.files.notebook.places import in_cells

        findings = in_cells(findings, notebooks, project.root)
    for path, notebook in notebooks.items():
        if path in project.targets:
            pins += _pins_in_notebook(notebook)
            if notebook.language != "python":
                project.warnings.append((path, f"skipped, since its language is {notebook.language}"))
    needed = _requirements(project, result) if pins else []
    findings = findings + [
        Finding(path, pin.line, pin.column, Code.TF1_PINNED, _advice(pin, needed, bool(cell)), cell or None)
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


def _requirements(project: Project, result: Result) -> list[tuple[str, str]]:
    """Files that an earlier run migrated count too, so that the advice stays the same."""
    rewritten = {change.source.path: change.text for group in result.changes for change in group}
    imported: set[str] = set()
    for path in project.files:
        with suppress(SourceError):
            imported.update(re.findall(_IMPORT, rewritten.get(path) or project.read(path).text))
    return [_TENSORFLOW, *(provider for module, provider in _PROVIDERS.items() if module in imported)]


def _advice(pin: Pin, needed: list[tuple[str, str]], in_notebook: bool) -> str:
    if pin.is_poetry:
        lines = [f'{name} = "{versions or "*"}"' for name, versions in needed]
    elif in_notebook:
        # A shell would take an unquoted > for a redirection.
        words = " ".join(f'"{name}{versions}"' if versions else name for name, versions in needed)
        lines = [f"%pip install {words}" if pin.text.startswith("%") else words]
    else:
        lines = [name + versions for name, versions in needed]
    first, *others = (f"`{line}`" for line in lines)
    more = f", and add {' and '.join(others)}" if others else ""
    return f"`{pin.text}` asks for TensorFlow 1; for the migrated code, replace it with {first}{more}"
