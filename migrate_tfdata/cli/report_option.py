"""`--report`, for each command that has it. A bad name is refused before the work starts."""

import os
from pathlib import Path

import click

from migrate_tfdata.files.errors import PathError
from migrate_tfdata.report.formats import FORMATS


def _checked(context: click.Context, parameter: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    for path in paths:
        if path.suffix.lower() not in FORMATS:
            raise click.BadParameter(f"{str(path)!r} must end in one of {', '.join(FORMATS)}")
        folder = next(step for step in path.absolute().parents if os.path.lexists(step))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise click.BadParameter(f"{str(folder)!r} is not a folder that can be written to")
        _require_overwritable(path)
    return paths


def _require_overwritable(path: Path) -> None:
    from migrate_tfdata.report.overwriting import require_overwritable

    try:
        require_overwritable(path)
    except PathError as error:
        raise click.BadParameter(str(error)) from error


report_option = click.option(
    "--report",
    "reports",
    metavar="FILE",
    multiple=True,
    type=click.Path(dir_okay=False, readable=False, writable=True, path_type=Path),
    callback=_checked,
    help=f"Write a report: {', '.join(FORMATS)}. May be repeated.",
)
