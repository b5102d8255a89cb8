"""Turn the codemod's changes into bytes, once they have passed the last checks."""

from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.errors import SourceError, WriteError, refusals
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import syntax_error_in
from migrate_tfdata.files.write import Group
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.result import Change
from migrate_tfdata.workers import in_background


def prepare(project: Project, changes: list[list[Change]], jobs: int) -> tuple[list[Group], list[Finding]]:
    """A group with one bad change is dropped whole, with findings."""
    groups: list[Group] = []
    findings: list[Finding] = []
    texts = [change.text for together in changes for change in together if not change.is_parsed]
    with in_background(_invalid_line, texts, jobs) as lines:
        invalid_lines = dict(zip(texts, lines or map(_invalid_line, texts), strict=True))
    for together in changes:
        real = [
            one for one in together if one.text != one.source.text or one.source.path in project.conversions
        ]
        try:
            if real:
                groups.append([_checked(project, change, invalid_lines.get(change.text)) for change in real])
        except WriteError as error:
            findings += refusals([change.source.path for change in real], [error], "not rewritten")
    return groups, findings


def _invalid_line(text: str) -> int | None:
    error = syntax_error_in(text)
    return error.line if error else None


def _checked(project: Project, change: Change, invalid_line: int | None) -> Replacement:
    source = change.source
    if source.path not in project.targets:
        raise WriteError(source.path, "it is outside the given paths", Code.INTERNAL_ERROR)
    if invalid_line is not None:
        cause = f"a bug in migrate-tfdata made line {invalid_line} of the new code invalid"
        raise WriteError(source.path, cause, Code.INTERNAL_ERROR)
    conversion = project.conversions.get(source.path)
    try:
        return Replacement(
            source.path, conversion.original if conversion else source.raw, source.encode(change.text)
        )
    except SourceError as error:
        raise WriteError(source.path, error.message, error.code) from error
