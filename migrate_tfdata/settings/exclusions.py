"""Take excluded files out of a project's targets. They are still read, to see how the code is used."""

import re
from collections.abc import Callable
from pathlib import Path

from migrate_tfdata.files.patterns import Patterns
from migrate_tfdata.files.project import Project
from migrate_tfdata.settings.pyproject import Settings
from migrate_tfdata.settings.selectors import SettingsError


def exclude_from(project: Project, table: Settings, flags: Settings) -> None:
    # A flag's pattern may be meant from the working directory or from the root. The first verdict holds.
    judges = [
        _judge(flags.folder, flags.exclude),
        _judge(project.root, flags.exclude),
        _judge(table.folder, table.exclude),
    ]

    def stays(path: Path) -> bool:
        return not next((verdict for judge in judges if (verdict := judge(path)) is not None), False)

    project.targets = frozenset(filter(stays, project.targets))
    project.requirement_files = list(filter(stays, project.requirement_files))
    project.failures = [failure for failure in project.failures if stays(failure.path)]


def _judge(folder: Path, patterns: tuple[str, ...]) -> Callable[[Path], bool | None]:
    # Shells complete paths in forms that no ignore pattern matches.
    paths = [
        (folder / pattern).resolve()
        for pattern in patterns
        if pattern.startswith("..") or Path(pattern).is_absolute()
    ]
    try:
        spec = Patterns(map(_as_git_writes_it, patterns))
    except (ValueError, re.error) as error:
        raise SettingsError(f"an exclude pattern is not valid: {error}") from error

    def judge(path: Path) -> bool | None:
        if any(map(path.is_relative_to, paths)):
            return True
        if not path.is_relative_to(folder):
            return None
        # Unlike in git, `!PATTERN` takes a file back from an excluded folder, so the nearest verdict holds.
        name = path.relative_to(folder)
        steps = [(name, path.is_dir()), *((parent, True) for parent in name.parents[:-1])]
        verdicts = (spec.verdict(step.as_posix(), is_folder=is_folder) for step, is_folder in steps)
        return next((verdict for verdict in verdicts if verdict is not None), None)

    return judge


def _as_git_writes_it(pattern: str) -> str:
    """People also write `./old` and `src\\old`."""
    return re.sub(r"^(!?)\./", r"\1/", re.sub(r"\\(?=\w|$)", "/", pattern))
