"""A parsed file, with the look-ups that the signs and the risks share."""

import ast
import builtins
from collections.abc import Iterator
from functools import cached_property

from migrate_tfdata.analysis.modules import Syntax
from migrate_tfdata.analysis.scopes import Scope, find_scopes
from migrate_tfdata.files.source import parse
from migrate_tfdata.python2.names import BUILTINS
from migrate_tfdata.trees import parents_in

_BUILTINS = {*vars(builtins), *BUILTINS}
_LONGEST_QUOTE = 40


class Tree:
    """Raises SourceError if the text does not parse."""

    def __init__(self, text: str, syntax: Syntax | None = None) -> None:
        self.text = text
        self.module = syntax.tree if syntax else parse(text)
        self.scopes = syntax.scopes if syntax else find_scopes(self.module)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return parents_in(self.module)

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.parents if isinstance(node, ast.Call)]

    @cached_property
    def futures(self) -> set[str]:
        return {name.removeprefix("__future__.") for name in self.imports.values() if "__future__." in name}

    @cached_property
    def imports(self) -> dict[ast.alias, str]:
        """The dotted name that each import asks for, with leading dots where it is relative."""
        names = {}
        for alias, statement in self.scopes.imports.items():
            assert isinstance(alias, ast.alias)
            names[alias] = alias.name
            if isinstance(statement, ast.ImportFrom):
                names[alias] = "." * statement.level + ".".join(filter(None, [statement.module, alias.name]))
        return names

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope_of(self, node: ast.AST) -> Scope:
        return next(self.scopes.by_node[step] for step in self.ancestors(node) if step in self.scopes.by_node)

    def bindings(self, name: ast.Name) -> list[ast.AST]:
        owner = self.scope_of(name).owner(name.id)
        return owner.bindings[name.id] if owner else []

    def assigned(self, name: ast.Name) -> list[ast.expr | None]:
        """The value of each binding of a variable. None is for one that is no plain assignment or `with`."""
        values: list[ast.expr | None] = []
        for binding in self.bindings(name):
            match self.parents[binding]:
                case ast.Assign(_, value) | ast.withitem(value):
                    values.append(value)
                case _:
                    values.append(None)
        return values

    def dotted(self, node: ast.AST) -> str:
        """The builtin or the imported name that an expression stands for. Empty for anything else."""
        if isinstance(node, ast.Attribute):
            owner = self.dotted(node.value)
            return f"{owner}.{node.attr}" if owner else ""
        if not isinstance(node, ast.Name):
            return ""
        if not (bindings := self.bindings(node)):
            return node.id if node.id in _BUILTINS else ""
        meanings = set(map(self._bound_to, bindings))
        return meanings.pop() if len(meanings) == 1 else ""

    def _bound_to(self, binding: ast.AST) -> str:
        if not isinstance(binding, ast.alias):
            return ""
        is_whole_package = isinstance(self.scopes.imports[binding], ast.Import) and not binding.asname
        return binding.name.partition(".")[0] if is_whole_package else self.imports[binding]

    def quote(self, node: ast.AST) -> str:
        code = " ".join((ast.get_source_segment(self.text, node) or "").split())
        return f"`{code}`" if len(code) <= _LONGEST_QUOTE else f"`{code[: _LONGEST_QUOTE - 3]}...`"

    def position(self, node: ast.expr | ast.stmt | ast.alias) -> tuple[int, int]:
        """Both count from 1, and the column counts characters."""
        before = self._lines[node.lineno - 1].encode()[: node.col_offset]
        return node.lineno, len(before.decode()) + 1

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")


def last_name(node: ast.AST) -> str:
    """Of `a.b` or `b`, it is `b`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
