"""All the edits planned for one module, and the names by which new code reaches what it needs."""

import ast
import builtins
import keyword
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.scopes import Scope, contains, end_position
from migrate_tfdata.analysis.summary import alias_of
from migrate_tfdata.analysis.values import Value
from migrate_tfdata.edits.layout import indentation_of
from migrate_tfdata.edits.spans import Edit, Place, Text
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.symbols.fates import SHIM, ApiName, api_name

HELPERS_MODULE = "compat_shims.data"
SECOND_VERSION = ".compat.v2"


class Insertion(NamedTuple):
    order: tuple[int, int]
    code: str
    """It has no indentation."""
    is_eager: bool


@dataclass
class Restructuring:
    """Edits to whole statements."""

    before: dict[ast.stmt, list[Insertion]] = field(default_factory=dict)
    after: dict[ast.stmt, list[Insertion]] = field(default_factory=dict)
    removed: set[ast.stmt] = field(default_factory=set)
    unwrapped: set[ast.stmt] = field(default_factory=set)
    ends_quietly: set[ast.stmt] = field(default_factory=set)
    """The blocks that swallowed the end of the data."""
    eager: set[ast.stmt] = field(default_factory=set)
    """These go into a `with eager():` block."""
    in_graph_scope: Callable[[ast.stmt], bool] = lambda statement: False
    """Whether new eager code beside a statement needs such a block too."""

    def insert(
        self,
        statement: ast.stmt,
        code: str,
        at: ast.AST | None = None,
        *,
        after: bool = False,
        is_eager: bool = False,
    ) -> None:
        """Code that stands for an expression `at` in the statement keeps that one's order of evaluation."""
        insertions = (self.after if after else self.before).setdefault(statement, [])
        insertions.append(Insertion(end_position(at) if at else (0, 0), code, is_eager))

    def __bool__(self) -> bool:
        return any((self.before, self.after, self.removed, self.unwrapped, self.eager))


class Draft:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.syntax = module.syntax
        self.text = Text(self.syntax.source.text)
        self.values: dict[ast.AST, Value] = {}
        """Each expression's value, over all the frames that evaluate it."""
        self.edits: list[Edit] = []
        self.wrappers: list[Edit] = []
        """Edits that go round a node, whatever the other edits make of it."""
        self.needs_shim = False
        self.keeps_graph = False
        """Its code may run in graph scope, even if it needs no TF1 name itself."""
        self.renamed_sessions: dict[Scope | None, str] = {}
        """For each scope, the variable that is now called `model`."""
        self.regions: list[ast.AST] = []
        """The code of a module on the shim that becomes TF2 all the same."""
        self.forced_imports: dict[str, None] = {}
        self.restructuring = Restructuring()
        self.new_names: set[str] = set()
        self.exports: set[str] = set()
        """The names that new code in other modules takes from this one."""
        self.imports: dict[str, tuple[str, str | None]] = {}
        """For each name that new code may use: the module to import, and the name to take from it."""
        self.prints_scalars = False
        self.notes: list[Finding] = []
        self.explanations: dict[tuple[ast.AST, Code], str] = {}

    def finding(self, node: ast.AST, code: Code, message: str) -> Finding:
        line = getattr(node, "lineno", 1)
        column = self.text.offset(line, getattr(node, "col_offset", 0)) - self.text.offset(line, 0)
        return Finding(self.module.path, line, column + 1, code, message)

    def explain(self, node: ast.AST, rule: Code, message: str) -> None:
        self.explanations[node, rule] = message

    def allows(self, node: ast.AST, rule: Code) -> bool:
        return self.module.modules.options.allows(rule, self.syntax.source, getattr(node, "lineno", 1))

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
        return self.text.render(
            [one for one in edits if start <= one.span.start and one.span.end <= end], place
        )

    def is_in_region(self, node: ast.AST) -> bool:
        return any(contains(region, node) for region in self.regions)

    def converts(self, node: ast.AST) -> bool:
        return not self.needs_shim or self.is_in_region(node)

    @property
    def shim_wraps_functions(self) -> bool:
        """The shim puts an imported module's functions in graph scope, unless they say otherwise."""
        return self.needs_shim and bool(self.module.modules.importers[self.module])

    @cached_property
    def all_names(self) -> set[str]:
        return self.syntax.scopes.module.names()

    @cached_property
    def indent_unit(self) -> str:
        for node in ast.walk(self.syntax.tree):
            body = getattr(node, "body", None)
            if isinstance(node, ast.stmt) and body and body[0].lineno > node.lineno:
                outer, inner = (indentation_of(self.text.lines[part.lineno - 1]) for part in (node, body[0]))
                if inner != outer:
                    return inner.removeprefix(outer)
        return "    "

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

    def outside_name(self, name: str) -> str | None:
        """What a module-level name stands for in another project."""
        dotted = alias_of(name, self.syntax.scopes.module, self.syntax.scopes)
        return dotted and self.module.modules.outside_name(self.module, dotted)

    @cached_property
    def tf(self) -> str:
        """The name of the `tensorflow` package, once any import of compat.v1 has been changed to it."""
        versions = (
            (None, 2, 1) if not self.needs_shim else (2,) if self.module.dialect is Dialect.TF1 else (None, 2)
        )
        for wanted in (ApiName("", version) for version in versions):
            for name in sorted(self.all_names, key=len):
                if api_name(self.outside_name(name) or "") == wanted and not self._is_shadowed(name):
                    return name
        if self.needs_shim and self.module.dialect is Dialect.TF1:
            return f"{self.shim_name or self.shim}{SECOND_VERSION}"
        return self._import("tf", "tensorflow")

    @cached_property
    def shim_name(self) -> str | None:
        """The module's own name for the shim, or for the package that becomes the shim."""
        return next(filter(self._becomes_the_shim, sorted(self.all_names, key=len)), None)

    def _becomes_the_shim(self, name: str) -> bool:
        api = api_name(self.outside_name(name) or "")
        is_plain = api == ApiName("", None) and self.module.dialect is Dialect.TF1
        return (is_plain or api == ApiName("", 1)) and not self._is_shadowed(name)

    @cached_property
    def shim(self) -> str:
        return self.library(SHIM, "tf1")

    def bridge(self, name: str) -> str:
        """Such names as `Model` and `inputs` are often the author's own too."""
        is_taken = (
            name in self.all_names | self.new_names and self.outside_name(name) != f"compat_shims.{name}"
        )
        return (
            f"{self.library('compat_shims', 'compat_shims')}.{name}"
            if is_taken
            else self.member("compat_shims", name)
        )

    def library(self, dotted: str, usual_name: str) -> str:
        for name in sorted(self.all_names):
            if self.outside_name(name) == dotted and not self._is_shadowed(name):
                return name
        return self._import(usual_name, dotted)

    @cached_property
    def numpy(self) -> str:
        return self.library("numpy", "np")

    def helper(self, name: str) -> str:
        return self.member(HELPERS_MODULE, name)

    def member(self, module: str, name: str) -> str:
        if self.outside_name(name) == f"{module}.{name}" and not self._is_shadowed(name):
            return name
        if api_name(self.outside_name(name) or "") and not (self._is_shadowed(name) or self.needs_shim):
            # The import of TensorFlow's function of this name goes, and the helper takes its place.
            self.imports[name] = (module, name)
        return self._import(name, module, name)

    def builtin(self, name: str) -> str | None:
        """None if the module uses the name for something else."""
        return None if any(name in scope.bindings for scope in self.syntax.scopes.module.walk()) else name

    def _is_shadowed(self, name: str) -> bool:
        scopes = self.syntax.scopes
        inner = (
            scope for child in scopes.module.children for scope in child.walk() if name in scope.bindings
        )
        return any(alias_of(name, scope, scopes) != alias_of(name, scopes.module, scopes) for scope in inner)

    def _import(self, wanted: str, module: str, member: str | None = None) -> str:
        for name, source in self.imports.items():
            if source == (module, member):
                return name
        name = unused_name([wanted], self.all_names | self.new_names)
        self.imports[name] = (module, member)
        return name


def unused_name(candidates: list[str], taken: Collection[str]) -> str:
    numbered = (f"{candidates[0]}_{number}" for number in range(2, len(taken) + 3))
    return next(
        name
        for name in (*candidates, *numbered)
        if name not in taken and not keyword.iskeyword(name) and not hasattr(builtins, name)
    )
