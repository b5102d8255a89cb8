"""The `if`, `for` and `with` statements that are copied round the steps of a slice."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.analysis.values import (
    Source,
    sources_of,
)
from migrate_tfdata.edits.layout import indented
from migrate_tfdata.edits.lowering.context import Lowering, refuse


@dataclass
class Step:
    site: Site
    statement: ast.AST
    code: str = ""
    sources: frozenset[Source] = frozenset()
    pulls: int = 0
    nest: list[ast.stmt] = field(default_factory=list)
    """The compound statements that are copied round it, outermost first."""


class Nesting:
    def __init__(self, lowering: Lowering, site: Site) -> None:
        self.lowering, self.site = lowering, site
        self.copied: set[tuple[Frame, ast.AST]] = set()

    def encloses_target(self, frame: Frame, node: ast.AST) -> bool:
        here = frame.call_towards(self.site)
        return here is not None and contains(node, here)

    def _compounds(self, frame: Frame, statement: ast.AST) -> list[ast.stmt]:
        """Those that hold the statement but not the run, innermost first."""
        found: list[ast.stmt] = []
        for node in frame.module.syntax.ancestors(statement):
            if node is frame.scope.node or self.encloses_target(frame, node):
                break
            if isinstance(node, ast.stmt):
                found.append(node)
        return found

    def copied_loop(self, frame: Frame, statement: ast.AST) -> ast.For | None:
        loops = [
            node for node in (statement, *self._compounds(frame, statement)) if isinstance(node, ast.For)
        ]
        return next((loop for loop in reversed(loops) if not self.encloses_target(frame, loop)), None)

    def copy_round(self, frame: Frame, statement: ast.AST, always: bool) -> None:
        """An `if` can be left out where the use has no other definition: the program would have failed."""
        compounds = self._compounds(frame, statement) if frame in self.lowering.active else []
        has_loop = any(isinstance(node, ast.For) for node in compounds)
        for node in compounds:
            if isinstance(node, ast.While) or (always and isinstance(node, (ast.Try, ast.Match))):
                raise refuse(
                    frame, statement, "which tensor is run depends on control flow that cannot be repeated"
                )
            if (
                isinstance(node, ast.For)
                or (isinstance(node, ast.If) and (always or has_loop))
                or (isinstance(node, ast.With) and self.control_inputs(frame, node))
            ):
                self.copied.add((frame, node))
            elif isinstance(node, ast.If) and self._is_in_running_loop(frame, node):
                raise refuse(frame, statement, "this tensor may come from an earlier turn of the loop")

    def control_inputs(self, frame: Frame, node: ast.With) -> list[ast.expr]:
        """The ops in `with tf.control_dependencies(...)` run whenever those in its block do."""
        managers = (item.context_expr for item in node.items)
        return [manager for manager in managers if sources_of(frame.values.get(manager, ()))]

    def _is_in_running_loop(self, frame: Frame, node: ast.AST) -> bool:
        around = frame.module.syntax.ancestors(node)
        is_looping = any(owner is frame for owner, _ in self.site.loops)
        return is_looping and any(isinstance(outer, (ast.For, ast.While)) for outer in around)

    def lines(self, found: Iterable[Step], header: Callable[[Frame, ast.AST], str]) -> list[str]:
        headers: dict[tuple[Frame, ast.AST], str] = {}
        while pending := [key for key in self.copied if key not in headers]:
            frame, node = min(pending, key=lambda key: (key[1].lineno, key[1].col_offset))  # type: ignore[attr-defined]
            headers[frame, node] = header(frame, node)
        steps = sorted((step for step in found if step.code), key=lambda step: step.site.time)
        for step in steps:
            around = reversed(self._compounds(step.site.frame, step.statement))
            step.nest = [node for node in around if (step.site.frame, node) in headers]
        return self._nested(steps, 0, headers)

    def _nested(self, steps: list[Step], depth: int, headers: dict[tuple[Frame, ast.AST], str]) -> list[str]:
        unit = self.lowering.draft(self.site.frame).indent_unit
        lines: list[str] = []
        while steps:
            first = steps[0]
            if len(first.nest) <= depth:
                lines.append(steps.pop(0).code)
                continue
            node = first.nest[depth]
            inside = [
                step
                for step in steps
                if step.nest[depth : depth + 1] == [node] and step.site.frame is first.site.frame
            ]
            steps = [step for step in steps if all(step is not other for other in inside)]
            in_else = [
                step
                for step in inside
                if any(contains(part, step.statement) for part in getattr(node, "orelse", ()))
            ]
            body = self._nested(
                [step for step in inside if all(step is not other for other in in_else)], depth + 1, headers
            )
            code = [headers[first.site.frame, node], *(indented(line, unit) for line in body or ["pass"])]
            otherwise = self._nested(in_else, depth + 1, headers)
            if len(otherwise) == 1 and otherwise[0].startswith("if "):
                code.append(f"el{otherwise[0]}")
            elif otherwise:
                code += ["else:", *(indented(line, unit) for line in otherwise)]
            lines.append("\n".join(code))
        return lines
