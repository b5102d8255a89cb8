"""A module as a list of steps: its simple statements, and the headers of its compound ones."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from migrate_tfdata.check.scopes import FUNCTIONS, last_name, parameter_names
from migrate_tfdata.trees import children, walk

_BLOCK_PARTS = (ast.stmt, ast.ExceptHandler, ast.match_case)


@dataclass(eq=False, repr=False)
class Step:
    path: Path
    node: ast.AST
    parent: Step | None
    routine: str
    """The dotted name of the outermost function that it is in or is. It is empty outside functions."""
    children: list[Step] = field(default_factory=list)

    @property
    def line(self) -> int:
        node = self.node.pattern if isinstance(self.node, ast.match_case) else self.node
        return node.lineno if isinstance(node, (ast.stmt, ast.ExceptHandler, ast.pattern)) else 1

    @cached_property
    def header(self) -> list[ast.AST]:
        """Its own parts, without the statements inside it."""
        return [child for child in ast.iter_child_nodes(self.node) if not isinstance(child, _BLOCK_PARTS)]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for part in self.header for node in walk(part)]

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def words(self) -> frozenset[str]:
        """The names and literals in it."""
        parameters = (node.arg for node in self.nodes if isinstance(node, ast.arg))
        return frozenset([*map(word_of, self.nodes), *parameters]) - {""}

    @cached_property
    def function(self) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        """The innermost one round it."""
        return next((outer.node for outer in self.ancestors() if isinstance(outer.node, FUNCTIONS)), None)

    @cached_property
    def targets(self) -> list[ast.expr]:
        """The variables, attributes and items that it assigns to."""
        stores = (ast.Name, ast.Attribute, ast.Subscript)
        inner = {
            part for node in self.nodes if isinstance(node, ast.comprehension) for part in walk(node.target)
        }
        found = (
            node for node in self.nodes if isinstance(node, stores) and not isinstance(node.ctx, ast.Load)
        )
        return [node for node in found if node not in inner]

    def reads(self, name: str) -> bool:
        mentions = (node for node in self.nodes if last_name(node) == name)
        return isinstance(self.node, ast.AugAssign) or any(node not in self.targets for node in mentions)

    def ancestors(self) -> Iterator[Step]:
        step = self.parent
        while step:
            yield step
            step = step.parent

    def below(self) -> Iterator[Step]:
        for child in self.children:
            yield child
            yield from child.below()


def word_of(node: ast.AST) -> str:
    """A literal, or the last part of a name."""
    return repr(node.value) if isinstance(node, ast.Constant) else last_name(node)


def steps_of(path: Path, tree: ast.Module) -> list[Step]:
    module = Step(path, tree, None, "")
    _add_children(module, prefix="")
    return list(module.below())


def _add_children(step: Step, prefix: str) -> None:
    for node in children(step.node):
        if isinstance(node, _BLOCK_PARTS):
            starts_routine = isinstance(node, FUNCTIONS) and not step.routine
            name = node.name if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else ""
            child = Step(step.path, node, step, prefix + name if starts_routine else step.routine)
            step.children.append(child)
            _add_children(child, f"{prefix}{name}." if name else prefix)


def local_names(steps: list[Step]) -> set[tuple[Path, str, str]]:
    """The variables of each routine, with those of the functions inside it."""
    bound: set[tuple[Path, str, str]] = set()
    declared: set[tuple[Path, str, str]] = set()
    for step in (step for step in steps if step.routine):
        names = [target.id for target in step.targets if isinstance(target, ast.Name)]
        if isinstance(step.node, FUNCTIONS):
            names += parameter_names(step.node.args)
        elif isinstance(step.node, ast.Global):
            declared.update((step.path, step.routine, name) for name in step.node.names)
        bound.update((step.path, step.routine, name) for name in names)
    return bound - declared
