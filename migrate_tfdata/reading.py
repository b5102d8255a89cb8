"""Parse each file once, in a worker, and take from its tree all that needs no other file's tree."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Syntax
from migrate_tfdata.analysis.summary import Summary
from migrate_tfdata.check.outline import Outline, outline_of
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.project import Project
from migrate_tfdata.findings import Finding
from migrate_tfdata.python2.findings import signs_in
from migrate_tfdata.python2.names import Sign
from migrate_tfdata.python2.survey import Survey
from migrate_tfdata.workers import in_background


class Reading(NamedTuple):
    summary: Summary
    outline: Outline | None
    """For the output check, which makes any other outline that it needs."""
    python2_signs: list[Sign]


def read_files(project: Project, survey: Survey, jobs: int) -> Iterator[tuple[Path, Reading | Finding]]:
    read = partial(_read, project, survey)
    with in_background(read, project.files, jobs) as readings:
        yield from zip(project.files, readings or map(read, project.files), strict=True)


def _read(project: Project, survey: Survey, path: Path) -> Reading | Finding:
    try:
        syntax = Syntax(project.read(path))
    except SourceError as error:
        return error.finding(path)
    if path not in project.targets:
        return Reading(syntax.summary(), None, [])
    outline = None
    if "tensorflow" in syntax.source.text:
        with suppress(RecursionError):  # The check reports code that is nested too deeply.
            outline = outline_of(syntax.tree)
    return Reading(syntax.summary(), outline, signs_in(syntax.source, survey, syntax))
