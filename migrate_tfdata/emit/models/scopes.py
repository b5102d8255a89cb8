"""Mark the code that builds pipelines, so that it runs eagerly beside a graph.

A whole function gets `@eager()`, and statements get a `with eager():` block. An expression inside a statement
of the graph is first hoisted into a statement of its own.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, blocks_of
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Static, Tensor, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.restructuring import Restructuring
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import body_of, word_of
from migrate_tfdata.plan.regions import Regions

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Assert, ast.Pass, ast.Raise, ast.expr)
_PLUMBING_WORDS = ("init", "initializer", "it", "iter", "iterator", "next", "op")
_WHY = "this builds a TF2 pipeline, so it runs eagerly"


class EagerScopes:
    def __init__(self, regions: Regions, printer: Printer) -> None:
        self.regions, self.printer, self.facts = regions, printer, regions.facts
        self.drafts = {module: printer.drafts[module] for module in regions.modules}
        self.places = {
            node: frame for code in regions.code for frame, node in code.eager if frame.module in self.drafts
        }
        """The statements and expressions that build pipelines."""
        self.decorated: set[Scope] = set()
        self._decorate_eager_functions()
        self._decorate_shared_functions()
        for draft in self.drafts.values():
            draft.restructuring.in_graph_scope = self._is_in_graph_scope

    def _is_in_graph_scope(self, statement: ast.stmt) -> bool:
        scope = self.facts.scope(statement)
        frames = self.facts.frames.get(scope, [])
        runs_eagerly = bool(frames) and all(map(self._is_called_eagerly, frames))
        return not runs_eagerly and scope not in self.regions.functions

    def _is_called_eagerly(self, frame: Frame) -> bool:
        """A script that is TF2 now runs eagerly, and so does the TF2 code that it calls."""
        callers = list(frame.callers())
        entry = callers[-1]
        if entry.function or entry.module.modules.importers[entry.module]:
            return False
        return all(one.module in self.drafts and not self.drafts[one.module].needs_shim for one in callers)

    def _needs_scope(self, frame: Frame, node: ast.AST) -> bool:
        """Whether code would build ops in graph scope, even with the decorators in place."""
        if not self._is_in_graph_scope(self.facts.statement(node)):
            return False
        return not all(scopes and scopes <= self.decorated for scopes in _callees_of_ops(frame, node))

    # Functions.

    def _decorate_eager_functions(self) -> None:
        called = self._called_from_graph_statements()
        for scope in self.regions.functions:
            frames, draft = self.facts.frames[scope], self.printer.draft(scope.node)
            _, *closures = frames[0].closures()
            is_wrapped = draft.shim_wraps_functions and not any(frame.function for frame in closures)
            builds_ops = any(frame.ops or frame.builds_ops for frame in frames)
            if builds_ops and (is_wrapped or scope in called):
                self.decorated.add(scope)
                _add_decorator(draft, frames[0], "eager", _WHY)

    def _called_from_graph_statements(self) -> set[Scope]:
        """The functions that do all the work of an eager expression. With a decorator, it can stay put."""
        called = set[Scope]()
        for code in self.regions.code:
            for frame, node in code.eager:
                if isinstance(node, ast.expr) and all(callees := list(_callees_of_ops(frame, node))):
                    called.update(*callees)
        return called

    def _decorate_shared_functions(self) -> None:
        for scope, frames in self.facts.frames.items():
            draft, in_pipeline = self.drafts.get(frames[0].module), self.regions.frames.intersection(frames)
            is_shared = isinstance(scope.node, FUNCTIONS) and 0 < len(in_pipeline) < len(frames)
            if draft and is_shared and any(map(_depends_on_behaviour, in_pipeline)):
                why = "both a pipeline and the model call this, so it keeps TF1's shapes"
                _add_decorator(draft, frames[0], "graph", why)

    # Expressions.

    def hoisted(self) -> list[ast.AST]:
        """The expressions in graph statements that need a statement of their own."""
        return [
            node
            for node, frame in self.places.items()
            if isinstance(node, ast.expr) and self._needs_scope(frame, node)
        ]

    def hoist(self, node: ast.AST) -> None:
        printer, statement = self.printer, self.facts.statement(node)
        target = word_of(statement.targets[0]) if isinstance(statement, ast.Assign) else ""
        stem = "_".join(word for word in target.strip("_").split("_") if word not in _PLUMBING_WORDS)
        names = ["dataset", f"{stem}_dataset" if stem else "batches", "pipeline"]
        name = printer.names.variable(self.facts.scope(node), node, names)
        printer.insert(node, f"{name} = {printer.code(node)}", is_eager=True)
        printer.replace(node, name)
        printer.explain(statement, Code.BRIDGE, _WHY)

    def repeat_seed(self, call: ast.Call) -> None:
        """A graph's seed does not reach eager code."""
        printer = self.printer
        seed = printer.code(call.args[0] if call.args else call.keywords[0].value)
        printer.insert(call, f"{printer.draft(call).tf}.random.set_seed({seed})", after=True, is_eager=True)
        printer.explain(call, Code.SAME_ORDER, "the pipeline runs eagerly now, and needs this seed too")

    # Statements.

    def add_blocks(self) -> None:
        runs = {self.facts.statement(run.node) for run in self.printer.graph.runs if run.use}
        for node, frame in self.places.items():
            if not isinstance(node, ast.stmt):
                continue
            if self._needs_scope(frame, node) or (node in runs and self._is_in_graph_scope(node)):
                self.drafts[frame.module].restructuring.eager.add(node)
        for scope in dict.fromkeys(frame.scope for frame in self.places.values()):
            self._join_blocks(self.facts.frames[scope], body_of(scope))
        for draft in self.drafts.values():
            for statement in draft.restructuring.eager:
                self.printer.explain(statement, Code.BRIDGE, _WHY)

    def _join_blocks(self, frames: list[Frame], block: list[ast.stmt]) -> bool:
        """Take in the neutral statements between eager ones. Says whether the whole block can be eager."""
        plan = self.drafts[frames[0].module].restructuring
        fits = [self._can_be_eager(frames, statement, plan) for statement in block]
        anchors = [index for index, statement in enumerate(block) if _starts_eager_code(statement, plan)]
        for first, last in pairwise(anchors):
            if all(fits[first:last]):
                plan.eager.update(block[first:last])
        return all(fits)

    def _can_be_eager(self, frames: list[Frame], statement: ast.stmt, plan: Restructuring) -> bool:
        """The blocks inside the statement are joined on the way. An `if` gets one block round all of it."""
        if not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            fits = [self._join_blocks(frames, block) for block in blocks_of(statement)]
            if isinstance(statement, ast.If) and all(fits) and self._is_neutral(frames, statement.test):
                inner = plan.eager.intersection(ast.walk(statement))
                if inner and not self.facts.is_elif(statement):
                    plan.eager -= inner
                    plan.eager.add(statement)
                return True
        return statement in plan.eager or statement in plan.removed or self._is_neutral(frames, statement)

    def _is_neutral(self, frames: list[Frame], node: ast.AST) -> bool:
        """Whether code does the same in either scope."""
        if isinstance(node, FUNCTIONS):
            return any(node is scope.node for scope in self.regions.functions)
        if not isinstance(node, _SIMPLE) or not self.facts.effects.isdisjoint(ast.walk(node)):
            return False
        code = self.regions.code[0]
        return not any(code.is_graph_code(frame, node) or self._needs_scope(frame, node) for frame in frames)


def _callees_of_ops(frame: Frame, node: ast.AST) -> Iterator[set[Scope]]:
    """For each op in some code, the functions that it calls. That is none for TensorFlow's own."""
    for op in frame.ops.intersection(ast.walk(node)):
        yield {callee.scope for callee in frame.direct_callees(op)}


def _starts_eager_code(statement: ast.stmt, plan: Restructuring) -> bool:
    follows_new_code = any(insertion.is_eager for insertion in plan.before.get(statement, ()))
    return statement in plan.eager or (follows_new_code and plan.in_graph_scope(statement))


def _depends_on_behaviour(frame: Frame) -> bool:
    """Static shapes, and comparisons of tensors, differ between TF1 and TF2."""
    comparisons = (node for node in frame.values if isinstance(node, ast.Compare))
    compared = (frame.values[side] for node in comparisons for side in (node.left, *node.comparators))
    has_shapes = any(atoms(value, Static) for value in frame.values.values())
    return has_shapes or any(atoms(value, Tensor) for value in compared)


def _add_decorator(draft: Draft, frame: Frame, name: str, why: str) -> None:
    if frame.function and name in frame.function.decorators:
        return
    scope = frame.scope
    start = draft.text.span(scope.node).start
    decorator = f"@{draft.bridge(name)}()\n{draft.indent_of(scope.node)}"
    draft.edits.append(draft.text.edit(Span(start, start + 1), decorator, draft.text.text[start]))
    draft.explanations.setdefault((scope.node, Code.BRIDGE), why)
