"""`--python2`: choose the files that are Python 2, and give the codemod their Python 3."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.files.conversion import Conversion, LineMap
from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.notebook.document import with_python3_kernel
from migrate_tfdata.files.notebook.source import Notebook
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import Source, syntax_error_in
from migrate_tfdata.files.syntax_errors import has_python3_syntax
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.python2.findings import Allows, signs_in
from migrate_tfdata.python2.hints import PYTHON2_FIRST_LINE, declared_python2
from migrate_tfdata.python2.risks import risks_in
from migrate_tfdata.python2.signs import Signs
from migrate_tfdata.python2.survey import Survey
from migrate_tfdata.python2.todos import message_of, with_todos
from migrate_tfdata.python2.tree import Tree

_WRITTEN_FOR_BOTH = ("builtins", "future", "past", "six")


class _Attempt(NamedTuple):
    conversion: Conversion
    is_progress: bool
    """It removed something that only Python 2 can run, so no later run will convert the file again."""


def convert_project(project: Project, allows: Allows) -> list[Finding]:
    """Sets `project.conversions`, and returns the errors of the files that could not be converted."""
    converter = _Converter(Survey(project), allows)
    project.conversions = converter.conversions()
    return converter.errors


class _Converter:
    def __init__(self, survey: Survey, allows: Allows) -> None:
        self.survey, self.allows = survey, allows
        self.errors: list[Finding] = []
        self._attempt = cache(self._try_to_convert)

    def conversions(self) -> dict[Path, Conversion]:
        survey = self.survey
        targets = {
            path for path in survey.project.targets if self.allows(Code.PYTHON_3, survey.source(path), 1)
        }
        shown = {
            path
            for path in filter(self._looks_like_python2, targets)
            if (one := self._attempt(path)) and one.is_progress
        }
        # A file with no sign of its own ran on Python 2 too, if it shares a process with one that has.
        companions = survey.run_with(path for path in shown if not has_python3_syntax(survey.text(path)))
        chosen = shown | set(filter(self._may_be_python2, targets & companions))
        attempts = filter(None, map(self._attempt, sorted(chosen)))
        return {one.path: one for one, _ in attempts if one.converted != one.original}

    def _looks_like_python2(self, path: Path) -> bool:
        source = self.survey.source(path)
        if syntax_error_in(source.text):
            # A stray print statement among f-strings is a slip in a Python 3 file.
            return not has_python3_syntax(source.text)
        if declared_python2(source):
            return True
        return any(sign.change.fixer for sign in signs_in(source, self.survey))

    def _may_be_python2(self, path: Path) -> bool:
        text = self.survey.text(path)
        libraries = {name.partition(".")[0] for _, name in self.survey.imports(path)}
        is_for_both = "version_info" in text or not libraries.isdisjoint(_WRITTEN_FOR_BOTH)
        return not (is_for_both or has_python3_syntax(text))

    def _try_to_convert(self, path: Path) -> _Attempt | None:
        source = self.survey.source(path)
        try:
            return self._convert(source)
        except SourceError as error:
            # Merge conflicts and the like are better explained by the codemod's own error.
            own_error = syntax_error_in(source.text)
            if own_error is None or "--python2" in own_error.message:
                self.errors.append(_placed(error.finding(path), source))
        except RecursionError:
            self.errors.append(
                Finding(path, 1, 1, Code.TOO_LARGE, "the code is nested too deeply to convert")
            )
        except Exception as error:
            message = f"not converted: a bug in fissix or in migrate-tfdata ({type(error).__name__})"
            self.errors.append(Finding(path, 1, 1, Code.INTERNAL_ERROR, message))
        return None

    def _convert(self, source: Source) -> _Attempt:
        from migrate_tfdata.python2.library import respelled, with_python3_library

        path, survey = source.path, self.survey
        ran_on_python2 = not has_python3_syntax(source.text)
        tree = self._parsable(source)
        signs = Signs(path, tree, survey)
        if (text := respelled(signs)) != tree.text:
            tree = Tree(text)
            signs = Signs(path, tree, survey)
        lines = LineMap(source.text, tree.text)
        risks, findings = [], []
        for node, risk in risks_in(signs) if ran_on_python2 else ():
            line, column = lines.position(*tree.position(node))
            if self.allows(Code.MEANING_MAY_CHANGE, source, line):
                risks.append((node, risk))
                findings.append(
                    _placed(Finding(path, line, column, Code.MEANING_MAY_CHANGE, message_of(risk)), source)
                )
        marked = Tree(with_todos(tree, risks))
        text = with_python3_library(path, marked, survey, ran_on_python2=ran_on_python2)
        text = PYTHON2_FIRST_LINE.sub(r"\1python3", text)
        remaining = Signs(path, _checked(source, text), survey).found
        is_progress = (
            bool(declared_python2(source)) or tree.text != source.text or len(remaining) < len(signs.found)
        )
        return _Attempt(Conversion(path, source.raw, _encoded(source, text), findings), is_progress)

    def _parsable(self, source: Source) -> Tree:
        from migrate_tfdata.python2.syntax import with_python3_syntax

        if not (
            syntax_error_in(source.text)
            or declared_python2(source)
            or _has_print_statement(source, self.survey)
        ):
            return Tree(source.text)
        return _checked(source, with_python3_syntax(source.text))


def _has_print_statement(source: Source, survey: Survey) -> bool:
    has_bare_print = re.search(r"(?m)^[ \t]*print[ \t]*$", source.text)
    return bool(has_bare_print) or any(sign.change.fixer == "print" for sign in signs_in(source, survey))


def _checked(source: Source, converted: str) -> Tree:
    try:
        return Tree(converted)
    except SourceError as error:
        cause = error.__cause__.msg if isinstance(error.__cause__, SyntaxError) else error.message
        line, column = LineMap(source.text, converted).position(error.line, error.column)
        message = f"`--python2` cannot convert this ({cause}); change it by hand"
        raise SourceError(error.code, message, line, column) from error


def _encoded(source: Source, text: str) -> bytes:
    if not isinstance(source, Notebook):
        return source.encode(text)
    raw = source.raw if text == source.text else source.with_text(text)
    return with_python3_kernel(raw) if source.has_python2_kernel else raw


def _placed(finding: Finding, source: Source) -> Finding:
    place = source.place(finding.line, finding.column) if isinstance(source, Notebook) else None
    return replace(finding, cell=place.cell, line=place.line, column=place.column) if place else finding
