"""What needs a person in each module, and what follows from that for its comments and its flows."""

import ast
import re
from collections.abc import Iterator

from migrate_tfdata.analysis.focus import Routine, routine_at
from migrate_tfdata.analysis.modules import Module, Modules
from migrate_tfdata.analysis.scopes import blocks_of
from migrate_tfdata.analysis.survey.missing import missing_names
from migrate_tfdata.analysis.survey.reach import pipeline_code, routines_round_flow
from migrate_tfdata.edits.lines import line_map
from migrate_tfdata.emit.finishing.todo import MARKER, todos_in, with_todos, without_todos
from migrate_tfdata.findings import Code, Finding

# These stay until the code changes, so each gets a comment. The rest of the program is still migrated.
NEEDS_EDITING = (Code.REMOVED_NAME, Code.DATA_WOULD_DIFFER)
_MISSING_NAME = re.compile(r"`(?:\w+\.)*(\w+)[()]*` is gone")


class Problems:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self.findings: dict[Module, list[Finding]] = {module: [] for module in modules}
        self._broken: dict[Routine, set[int]] = {}
        """The lines that cannot run as they did, in each routine that has any."""

    def add(self, module: Module, finding: Finding) -> None:
        can_be_off = finding.code in NEEDS_EDITING or finding.code.is_trap
        if can_be_off and not self._allows(module, finding.code, finding.line):
            return
        if finding not in self.findings[module]:
            self.findings[module].append(finding)
        if finding.code in NEEDS_EDITING:
            self._note_broken(module, finding.line)

    def _note_broken(self, module: Module, line: int) -> None:
        self._broken.setdefault(routine_at(module, line), set()).add(line)

    def _allows(self, module: Module, code: Code, line: int) -> bool:
        return self._modules.options.allows(code, self._modules.read(module.path), line)

    def add_missing_names(self, module: Module) -> None:
        """Each name has one finding, at its first use."""
        for _, positions, code, message in missing_names(module):
            if uses := [(line, column) for line, column in positions if self._allows(module, code, line)]:
                self.add(module, Finding(module.path, uses[0][0], uses[0][1] + 1, code, message))
            if code in NEEDS_EDITING:
                for line, _ in uses:
                    self._note_broken(module, line)

    def add_open_todos(self, module: Module) -> None:
        known = {finding.message for finding in self.findings[module]}
        for finding in open_todos(module):
            if finding.message not in known:
                self.add(module, finding)

    def affects_flow(self, module: Module, line: int) -> bool:
        """Whether the flow that is made at this line needs a missing name, or would yield other data."""
        if any(finding.code is Code.DATA_WOULD_DIFFER for finding in self.findings[module]):
            return True
        if not self._broken or routines_round_flow(module, line).isdisjoint(self._broken):
            return False
        lines, called = pipeline_code(module, line)
        own = self._broken.get(routine_at(module, line), ())
        return not (lines.isdisjoint(own) and called.isdisjoint(self._broken))

    def with_comments(self, module: Module, old_text: str, new_text: str) -> str:
        """The new text, with a comment for each problem and none for those that are gone."""
        text = without_todos(new_text) if MARKER in new_text else new_text
        todos = [finding for finding in self.findings[module] if finding.code in NEEDS_EDITING]
        lines = line_map(old_text, text) if todos else []
        return with_todos(text, ((lines[todo.line], todo.message) for todo in todos)) if todos else text


def open_todos(module: Module) -> Iterator[Finding]:
    """Only its comments still tell what an earlier run found in code that it has changed since.

    That is all of a module that is TF2 code now, and on the shim, what the standalone Keras did.
    """
    is_as_it_was = module.dialect.builds_graphs and not module.is_bridged
    if not module.summary.has_todos or (is_as_it_was and not module.is_on_shim):
        return
    for _, message, statement in todos_in(module.modules.read(module.path).text):
        named = _MISSING_NAME.match(message)
        if not statement or (is_as_it_was and "keras" not in message.lower()):
            continue
        if not named or named[1] in _own_words(statement):
            code = Code.REMOVED_NAME if named else Code.DATA_WOULD_DIFFER
            yield Finding(module.path, statement.lineno, statement.col_offset + 1, code, message)


def _own_words(statement: ast.stmt) -> set[str]:
    """Without those of the statements inside it."""
    has_blocks = any(blocks_of(statement))
    return set(
        re.findall(
            r"\w+", ast.unparse(statement).partition(":\n")[0] if has_blocks else ast.unparse(statement)
        )
    )
