"""A run that stays in the graph is still given its fetches, its updates and its feeds."""

import ast
from collections.abc import Iterator
from functools import cached_property

from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.rewrite import Rewrite, Side
from migrate_tfdata.check.scopes import last_name
from migrate_tfdata.check.steps import Step
from migrate_tfdata.check.values import Variable
from migrate_tfdata.trees import walk


def operands(side: Side, step: Step, call: ast.Call) -> list[ast.expr]:
    """What a call runs and feeds, fetches first. That is nothing unless it runs a graph."""
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    if definition := side.model_step(step, call.func):
        return [*definition.args, *(keyword.value for keyword in definition.keywords), *given]
    if isinstance(call.func, ast.Attribute) and call.func.attr in ("eval", "run"):
        is_session = call.func.attr == "run" and (
            call.args or any(one.arg == "fetches" for one in call.keywords)
        )
        return given if is_session else [call.func.value, *given]
    return []


def giving(node: ast.AST) -> str | None:
    """The deed of a name or a literal among the operands."""
    word = repr(node.value) if isinstance(node, ast.Constant) else last_name(node)
    return f"run with {word}" if word else None


class GraphRuns:
    def __init__(self, rewrite: Rewrite, plumbing: Plumbing, added: list[Step]) -> None:
        self._old, self._new, self._plumbing, self._added = rewrite.old, rewrite.new, plumbing, added

    def duties(self, step: Step, run: ast.Call) -> Iterator[str]:
        given = operands(self._old, step, run)
        if not (given and any(self._stays_in_the_graph(step, one) for one in _items(given[0]))):
            return
        for item in (item for operand in given for item in _items(operand)):
            if not self._plumbing.chooses_data(step, item):
                parts = (node for node in walk(item) if not self._old.is_of_library(step, node))
                yield from filter(
                    None,
                    map(giving, (node for node in parts if not isinstance(node, ast.Name) or node is item)),
                )

    def _stays_in_the_graph(self, step: Step, fetch: ast.AST) -> bool:
        """Code that computes a fetch eagerly has to name it, unless the name is gone."""
        variable = self._old.variables.of(step, fetch)
        return (
            variable in self._new.bound
            and variable not in self._named_by_new_code
            and not self._plumbing.chooses_data(step, fetch)
        )

    @cached_property
    def _named_by_new_code(self) -> set[Variable | None]:
        new, found = self._new, set[Variable | None]()
        for step in self._added:
            in_graph = (operands(new, step, call) or last_name(call.func) == "step" for call in step.calls)
            if not any(in_graph):
                found.update(new.variables.of(step, node) for node in step.nodes)
        return found


def _items(operand: ast.expr) -> list[ast.expr]:
    if isinstance(operand, ast.Dict):
        return [item for part in (*operand.keys, *operand.values) if part for item in _items(part)]
    if isinstance(operand, (ast.List, ast.Tuple)):
        return [item for part in operand.elts for item in _items(part)]
    return [operand]
