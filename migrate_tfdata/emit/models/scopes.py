"""Mark the code that builds pipelines, so that it runs eagerly beside a graph."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, blocks_of
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Static, Tensor, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import body_of, word_of
from migrate_tfdata.plan.regions import Regions

_QUIET = (ast.Assign, ast.AugAssign, ast.Expr, ast.Assert, ast.Pass, ast.Raise)
_WHY = "this builds a TF2 pipeline, so it runs eagerly"


class EagerScopes:
    def __init__(self, regions: Regions, printer: Printer) -> None:
        self.regions, self.printer, self.facts = regions, printer, regions.facts
        self.drafts = {module: printer.drafts[module] for module in regions.modules}
        self.places = {
            node: frame for code in regions.code for frame, node in code.eager if frame.module in self.drafts
        }
        self.decorated: set[Scope] = set()
        self._decorate()
        for draft in self.drafts.values():
            draft.restructuring.in_graph_scope = self._is_in_graph_scope

    def _is_in_graph_scope(self, statement: ast.stmt) -> bool:
        """A script that is TF2 now runs eagerly, and so does the TF2 code that only it calls."""
        scope = self.facts.scope(statement)
        chains = [list(frame.callers()) for frame in self.facts.frames.get(scope, ())]
        is_eager = bool(chains) and all(map(self._is_eager_chain, chains))
        return not is_eager and scope not in self.regions.functions

    def _is_eager_chain(self, frames: list[Frame]) -> bool:
        entry = frames[-1]
        is_script = not entry.function and not entry.module.modules.importers[entry.module]
        return is_script and all(
            one.module in self.drafts and not self.drafts[one.module].needs_shim for one in frames
        )

    def _decorate(self) -> None:
        """The shim puts an imported module's functions in graph scope, unless they say otherwise."""
        expressions = (
            (frame, node)
            for code in self.regions.code
            for frame, node in code.eager
            if isinstance(node, ast.expr)
        )
        called = {
            callee.scope
            for frame, node in expressions
            if all(ops := list(self._ops(frame, node)))
            for callees in ops
            for callee in callees
        }
        for scope in self.regions.functions:
            frames, draft = self.facts.frames[scope], self.printer.draft(scope.node)
            is_outermost = not any(frame.function for frame in list(frames[0].closures())[1:])
            is_wrapped = draft.needs_shim and is_outermost and draft.module.modules.importers[draft.module]
            if any(frame.ops or frame.builds_ops for frame in frames) and (is_wrapped or scope in called):
                self.decorated.add(scope)
                _add_decorator(draft, scope, "eager", _WHY)
        for scope, frames in self.facts.frames.items():
            traced = self.regions.frames.intersection(frames)
            is_shared = 0 < len(traced) < len(frames) and isinstance(scope.node, FUNCTIONS)
            if frames[0].module in self.drafts and is_shared and any(map(_depends_on_behaviour, traced)):
                why = "both a pipeline and the model call this, so it keeps TF1's shapes"
                _add_decorator(self.drafts[frames[0].module], scope, "graph", why)

    @staticmethod
    def _ops(frame: Frame, node: ast.AST) -> Iterator[list[Frame]]:
        """For each op, the functions that it calls. That is none for TensorFlow's own."""
        for op in frame.ops.intersection(ast.walk(node)):
            yield [callee for callee in frame.callees.get(op, ()) if callee.is_direct]

    def _is_covered(self, frame: Frame, node: ast.AST) -> bool:
        is_inside = not self._is_in_graph_scope(self.facts.statement(node))
        return is_inside or all(
            some and all(one.scope in self.decorated for one in some) for some in self._ops(frame, node)
        )

    def hoisted(self) -> list[ast.AST]:
        """The expressions in graph statements that need a statement of their own."""
        return [
            node
            for node, frame in self.places.items()
            if isinstance(node, ast.expr) and not self._is_covered(frame, node)
        ]

    def hoist(self, node: ast.AST) -> None:
        printer, statement = self.printer, self.facts.statement(node)
        words = (
            word_of(statement.targets[0] if isinstance(statement, ast.Assign) else None).strip("_").split("_")
        )
        stem = "_".join(
            word
            for word in words
            if word not in ("init", "initializer", "it", "iter", "iterator", "next", "op")
        )
        name = printer.names.variable(
            self.facts.scope(node), node, ["dataset", f"{stem}_dataset" if stem else "batches", "pipeline"]
        )
        printer.insert(node, f"{name} = {printer.code(node)}", is_eager=True)
        printer.replace(node, name)
        printer.explain(statement, Code.BRIDGE, _WHY)

    def add_blocks(self) -> None:
        runs = {self.facts.statement(run.node) for run in self.printer.graph.runs if run.use}
        for node, frame in self.places.items():
            if isinstance(node, ast.stmt) and (
                not self._is_covered(frame, node) or (node in runs and self._is_in_graph_scope(node))
            ):
                self.drafts[frame.module].restructuring.eager.add(node)
        for scope in {frame.scope: None for frame in self.places.values()}:
            self._join_blocks(self.facts.frames[scope], body_of(scope))
        for draft in self.drafts.values():
            for statement in draft.restructuring.eager:
                self.printer.explain(statement, Code.BRIDGE, _WHY)

    def _join_blocks(self, frames: list[Frame], block: list[ast.stmt]) -> bool:
        """Take in the plain statements between eager ones. Says whether the whole block can be eager."""
        plan = self.drafts[frames[0].module].restructuring
        whole = set()
        for node in (node for node in block if not isinstance(node, (*FUNCTIONS, ast.ClassDef))):
            fits = [self._join_blocks(frames, part) for part in blocks_of(node)]
            if all(fits) and isinstance(node, ast.If) and self._is_quiet(frames, node.test):
                whole.add(node)
                inner = plan.eager.intersection(ast.walk(node))
                if inner and not self.facts.is_elif(node):
                    plan.eager -= inner
                    plan.eager.add(node)
        fitting = [
            node in whole or node in plan.eager or node in plan.removed or self._is_quiet(frames, node)
            for node in block
        ]
        inserted = {
            node
            for node in block
            if any(one.is_eager for one in plan.before.get(node, ())) and plan.in_graph_scope(node)
        }
        anchors = [index for index, node in enumerate(block) if node in plan.eager or node in inserted]
        for first, last in pairwise(anchors):
            if all(fitting[first:last]):
                plan.eager.update(block[first:last])
        return all(fitting)

    def _is_quiet(self, frames: list[Frame], node: ast.AST) -> bool:
        if isinstance(node, FUNCTIONS):
            return any(node is scope.node for scope in self.regions.functions)
        is_graph_code = any(
            code.is_graph_code(frame, node) for code in self.regions.code[:1] for frame in frames
        )
        return (
            isinstance(node, (*_QUIET, ast.expr))
            and self.facts.effects.isdisjoint(ast.walk(node))
            and not is_graph_code
            and all(self._is_covered(frame, node) for frame in frames)
        )


def _depends_on_behaviour(frame: Frame) -> bool:
    comparisons = (node for node in frame.values if isinstance(node, ast.Compare))
    compared = (frame.values[side] for node in comparisons for side in (node.left, *node.comparators))
    has_shapes = any(atoms(value, Static) for value in frame.values.values())
    return has_shapes or any(atoms(value, Tensor) for value in compared)


def _add_decorator(draft: Draft, scope: Scope, name: str, why: str) -> None:
    start = draft.text.span(scope.node).start
    decorator = f"@{draft.bridge(name)}()\n{draft.indent_of(scope.node)}"
    draft.edits.append(draft.text.edit(Span(start, start + 1), decorator, draft.text.text[start]))
    draft.explanations.setdefault((scope.node, Code.BRIDGE), why)
