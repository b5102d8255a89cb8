"""All the edits planned for one module, each with the reason that a report gives for it."""

import ast
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope, blocks_of, position, statements_in
from migrate_tfdata.analysis.values import Value
from migrate_tfdata.edits.extents import Extents
from migrate_tfdata.edits.layout import indentation_of
from migrate_tfdata.edits.restructuring import Restructuring
from migrate_tfdata.edits.spans import Edit, Place, Text
from migrate_tfdata.edits.vocabulary import Vocabulary
from migrate_tfdata.findings import Code, Finding


class Draft(Vocabulary):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self.text = Text(self.syntax.source.text)
        self.values: dict[ast.AST, Value] = {}
        """Each expression's value, over all the frames that evaluate it."""
        self.edits: list[Edit] = []
        self.wrappers: list[Edit] = []
        """Edits that go round a node, whatever the other edits make of it."""
        self.keeps_graph = False
        """Its code may run in graph scope, even if it needs no TF1 name itself."""
        self.renamed_sessions: dict[Scope | None, str] = {}
        """For each scope, the variable that is now called `model`."""
        self.regions = Extents()
        """The code of a module on the shim that becomes TF2 all the same."""
        self.forced_imports: dict[str, None] = {}
        """Import statements that are added whether or not anything reads their names."""
        self.restructuring = Restructuring()
        self.exports: set[str] = set()
        """The names that new code in other modules takes from this one."""
        self.prints_scalars = False
        """It prints NumPy scalars in a way that NumPy 2 has changed."""
        self.notes: list[Finding] = []
        self.explanations: dict[tuple[ast.AST, Code], str] = {}

    def finding(self, node: ast.AST, code: Code, message: str) -> Finding:
        line, byte = position(node)
        column = self.text.offset(line, byte) - self.text.offset(line, 0)
        return Finding(self.module.path, line, column + 1, code, message)

    def explain(self, node: ast.AST, rule: Code, message: str) -> None:
        self.explanations[node, rule] = message

    def allows(self, node: ast.AST, rule: Code) -> bool:
        line, _ = position(node)
        return self.module.modules.options.allows(rule, self.syntax.source, line)

    def fixes(self, node: ast.AST, rule: Code, message: str) -> bool:
        """For an edit that nothing else depends on: say whether to make it."""
        if self.allows(node, rule):
            self.explain(node, rule, message)
        return (node, rule) in self.explanations

    def report(self, node: ast.AST, code: Code, message: str) -> None:
        self.notes.append(self.finding(node, code, message))

    def render(self, place: Place, overrides: Sequence[Edit] = ()) -> str:
        """The text of a place, with the edits that are inside it."""
        start, end = self.text.span(place)
        edits = (*self.edits, *overrides, *self.wrappers)
        inside = [edit for edit in edits if start <= edit.span.start and edit.span.end <= end]
        return self.text.render(inside, place)

    def is_in_region(self, node: ast.AST) -> bool:
        return node in self.regions

    def converts(self, node: ast.AST) -> bool:
        return not self.needs_shim or self.is_in_region(node)

    @property
    def shim_wraps_functions(self) -> bool:
        """The shim puts an imported module's functions in graph scope, unless they say otherwise."""
        return self.needs_shim and bool(self.module.modules.importers[self.module])

    # The author's layout.

    @cached_property
    def indent_unit(self) -> str:
        """The commonest one, since a pasted block often has another."""
        units: Counter[str] = Counter()
        for node in statements_in(self.syntax.tree):
            body = next(blocks_of(node))
            if body and body[0].lineno > node.lineno:
                outer, inner = (indentation_of(self.text.lines[part.lineno - 1]) for part in (node, body[0]))
                if inner != outer:
                    units[inner.removeprefix(outer)] += 1
        return max(units, key=units.__getitem__, default="    ")

    def indent_of(self, node: ast.AST) -> str:
        """The indentation of the statement that a node is in."""
        return indentation_of(self.text.lines[self.syntax.statement_of(node).lineno - 1])

    def with_comments(self, statement: ast.stmt, code: str) -> str:
        """Moved code takes along the comments directly above it and at the end of its line."""
        end = self.text.span(statement).end
        rest = self.text.text[end : self.text.line_span(1, statement.end_lineno or 1).end].rstrip()
        if rest.lstrip().startswith("#"):
            code += rest
        above = self._comments_above(statement)
        # Comments that open the file are about the file.
        opens_file = len(above) == statement.lineno - 1
        if opens_file or not self.text.starts_its_line(statement):
            return code
        return "\n".join([*above, code])

    def follows_blank_line(self, statement: ast.stmt) -> bool:
        """The comments directly above it count as a part of it."""
        line = statement.lineno - len(self._comments_above(statement)) - 1
        return line == 0 or not self.text.lines[line - 1].strip()

    def _comments_above(self, statement: ast.stmt) -> list[str]:
        upwards = (line.strip() for line in reversed(self.text.lines[: statement.lineno - 1]))
        return list(takewhile(lambda line: line.startswith("#"), upwards))[::-1]

    @cached_property
    def quote(self) -> str:
        text = self.text.text.replace('"""', "")
        return "'" if text.count("'") > text.count('"') else '"'

    def literal(self, word: str) -> str:
        return self.quote + word + self.quote
