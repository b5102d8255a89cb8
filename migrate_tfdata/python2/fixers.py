"""Run fissix. Its fixers go by spelling alone, so the caller says where each of them may work."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from fissix import pygram, pytree
from fissix.pgen2.driver import Driver
from fissix.pgen2.parse import ParseError
from fissix.pgen2.tokenize import TokenError
from fissix.refactor import RefactoringTool

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.findings import Code

Node = Any
Captures = dict[str, Any]
Permits = Callable[[str, Node, Captures], bool]
"""Given a fixer's name, a node that it matches and the parts that its pattern names."""


def fixed(text: str, fixers: tuple[str, ...], permits: Permits, name: str = "") -> str:
    """Raises SourceError if the text is no Python 2 either."""
    tool = _tool(fixers)
    tool.permits = permits
    # The grammar needs a line end after the last statement.
    tree = _parsed(text + "\n")
    tree.future_features = frozenset()
    tool.refactor_tree(tree, name)
    return str(tree).removesuffix("\n")


def _parsed(text: str) -> Node:
    """`print` is a statement or, after the future import, a function."""
    positions = []
    for grammar in (pygram.python_grammar, pygram.python_grammar_no_print_statement):
        try:
            return Driver(grammar, convert=pytree.convert).parse_string(text)
        except ParseError as error:
            positions.append(error.context[1])
        except TokenError as error:
            positions.append(error.args[1])
        except IndentationError as error:
            positions.append((error.lineno or 1, 0))
    line, column = max(positions)
    raise SourceError(Code.INVALID_SYNTAX, "this is valid in neither Python 2 nor 3", line, column + 1)


class _Tool(RefactoringTool):  # type: ignore[misc]
    permits: Permits

    def __init__(self, fixers: tuple[str, ...]) -> None:
        super().__init__([f"fissix.fixes.fix_{name}" for name in fixers])
        for fixer in (*self.pre_order, *self.post_order):
            name = type(fixer).__module__.rpartition(".fix_")[2]
            fixer.transform = partial(self._transform, name, fixer.transform)

    def _transform(
        self, name: str, transform: Callable[[Node, Captures], Node], node: Node, captures: Captures
    ) -> Node:
        return transform(node, captures) if self.permits(name, node, captures) else None


_tool = cache(_Tool)
