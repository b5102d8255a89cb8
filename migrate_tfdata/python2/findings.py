"""The Python 2 that is left in a project, and the risks of its conversion that nobody has looked at yet."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from migrate_tfdata.analysis.modules import Syntax
from migrate_tfdata.files.conversion import TODO_MARK
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.source import Source, syntax_error_in
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.python2.hints import declared_python2, may_have_signs
from migrate_tfdata.python2.names import Sign
from migrate_tfdata.python2.survey import Survey

Allows = Callable[[Code, Source, int], bool]


def python2_findings(
    survey: Survey, signs: Mapping[Path, list[Sign]], allows: Allows, *, is_converted: bool
) -> list[Finding]:
    """Positions are those of the text that the codemod read."""
    project = survey.project
    found: list[Finding] = []
    for path in sorted(project.targets):
        found += _in_file(path, signs.get(path, []), survey, allows, is_converted)
        found += _unchecked_risks(path, survey, allows)
    if len(project.files) > len(project.targets):
        found += _in_needed_files(survey, allows)
    return found


def signs_in(source: Source, survey: Survey, syntax: Syntax | None = None) -> list[Sign]:
    """A file that does not parse has none, since its error says what it is."""
    names = syntax.mentioned_names if syntax else None
    if not (may_have_signs(source.text, names) or survey.implicit_relative_imports(source.path)):
        return []

    from migrate_tfdata.python2.signs import Signs
    from migrate_tfdata.python2.tree import Tree

    try:
        text = source.text if syntax else survey.project.read(source.path).text
        return Signs(source.path, Tree(text, syntax), survey).found
    except (SourceError, RecursionError):
        return []


def _in_file(
    path: Path, signs: list[Sign], survey: Survey, allows: Allows, is_converted: bool
) -> Iterator[Finding]:
    """Each name is reported once, at its first line."""
    source = survey.source(path)
    if (
        (declared := declared_python2(source))
        and not syntax_error_in(source.text)
        and allows(Code.PYTHON_2, source, 1)
    ):
        message = f"{declared} asks for Python 2; `--python2` converts the file and checks its meaning"
        yield Finding(path, 1, 1, Code.PYTHON_2, message)
    reported = set()
    for line, column, subject, change in signs:
        if subject not in reported and allows(Code.PYTHON_2, survey.project.read(path), line):
            reported.add(subject)
            can_convert = change.fixer and not is_converted
            other_way = ", or convert the file with `--python2`" if can_convert else ""
            message = f"{subject} works only in Python 2; {change.advice}{other_way}"
            yield Finding(path, line, column, Code.PYTHON_2, message)


def _unchecked_risks(path: Path, survey: Survey, allows: Allows) -> Iterator[Finding]:
    if TODO_MARK not in survey.text(path):
        return

    from migrate_tfdata.python2.todos import message_of, todos_in

    conversion = survey.project.conversions.get(path)
    already_reported = {finding.message for finding in conversion.risks} if conversion else set()
    with suppress(SourceError):
        source = survey.project.read(path)
        for line, risk in todos_in(source.text):
            if message_of(risk) not in already_reported and allows(Code.MEANING_MAY_CHANGE, source, line):
                yield Finding(path, line, 1, Code.MEANING_MAY_CHANGE, message_of(risk))


def _in_needed_files(survey: Survey, allows: Allows) -> Iterator[Finding]:
    """A file outside the given paths is never reported on, so the import that loads it is."""
    project = survey.project

    @cache
    def is_python2(path: Path) -> bool:
        source = survey.source(path)
        if any(allows(Code.PYTHON_2, source, sign.line) for sign in signs_in(source, survey)):
            return True
        error = syntax_error_in(source.text)
        return error is not None and "--python2" in error.message

    for path in sorted(project.targets):
        reported: set[Path] = set()
        for line, name in survey.imports(path):
            outside = (
                survey.all_loaded_by(set(survey.files_of(path, name)) - project.targets) - project.targets
            )
            for needed in sorted(filter(is_python2, outside - reported)):
                reported.add(needed)
                if allows(Code.PYTHON_2, survey.source(path), line):
                    message = (
                        f"this loads {needed.relative_to(project.root).as_posix()}, which has Python 2 code; "
                        "give the command that file too, with `--python2`"
                    )
                    yield Finding(path, line, 1, Code.PYTHON_2, message)
