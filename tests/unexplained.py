"""Find the changed blocks that a report would show without a reason."""

from pathlib import Path

from migrate_tfdata.cli.running import run_codemod
from migrate_tfdata.files.project import find_projects
from migrate_tfdata.report.gather import gather
from migrate_tfdata.report.reasons import explained_blocks
from migrate_tfdata.settings.pyproject import Settings, find_settings


def blocks_without_a_reason(*paths):
    """Runs the codemod, and writes nothing. Each block is given as its place and its lines."""
    projects = find_projects([Path(path).resolve() for path in paths])
    tables = [find_settings(project.root) for project in projects]
    report = gather(run_codemod(projects, tables, Settings(Path.cwd()), in_place=False))
    return [
        _described(file.name, change)
        for file in report.files
        for change in explained_blocks(file)
        if change.needs_a_reason and not change.reasons
    ]


def _described(name, change):
    cell = f":cell {change.comparison.cell}" if change.comparison.cell else ""
    lines = [*(f"-{line}" for line in change.removed), *(f"+{line}" for line in change.added)]
    return "\n".join([f"{name}{cell}:{change.block.old.start + 1}", *lines])
