"""Mark the code that builds pipelines, so that it runs eagerly in a module that keeps its graph."""

import ast
from collections.abc import Iterator, Mapping
from itertools import pairwise

from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import Static, Tensor, atoms
from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.edits.layout import indented, shifted
from migrate_tfdata.edits.spans import Span, parses
from migrate_tfdata.plan.bridges import Bridges
from migrate_tfdata.plan.pipeline_code import Place, is_graph_code
from migrate_tfdata.symbols.fates import api_name

_QUIET = (ast.Assign, ast.AugAssign, ast.Expr, ast.Assert, ast.Pass, ast.Raise)


class EagerScopes:
    def __init__(self, trace: Trace, bridges: Bridges, drafts: Mapping[Module, Draft]) -> None:
        self.drafts, self.code = drafts, bridges.code
        self.frames = {frame for code in self.code for frame in code.frames}
        self.places: dict[Place, None] = {
            place: None for code in self.code for place in code.eager if place[0].module in drafts
        }
        self.by_scope: dict[Scope, list[Frame]] = {}
        for frame in trace.frames:
            self.by_scope.setdefault(frame.scope, []).append(frame)
        self.functions = [
            frames
            for scope, frames in self.by_scope.items()
            if isinstance(scope.node, FUNCTIONS)
            and self.frames.issuperset(frames)
            and frames[0].module in drafts
        ]
        self.decorated: set[Scope] = set()

    def mark_regions(self) -> None:
        """These get TF2's names."""
        for frames in self.functions:
            self.drafts[frames[0].module].regions.append(frames[0].scope.node)
        for code in self.code:
            neutral = (place for place in code.inert if not is_graph_code(*place))
            for frame, node in (*code.eager, *code.rebuilt, *neutral):
                if frame.module in self.drafts:
                    self.drafts[frame.module].regions.append(node)

    def has_graph_code(self, module: Module) -> bool:
        """Whether any op of the module is left outside its pipelines."""
        draft = self.drafts[module]
        followed = {
            routine_of(module, scope.node)[1]
            for scope, frames in self.by_scope.items()
            if frames[0].module is module
        }
        roots = {name for name, dotted in module.summary.exports.items() if dotted and api_name(dotted)}
        if any(one.line not in followed and roots & one.mentions for one in module.summary.routines):
            return True
        frames = (frame for frames in self.by_scope.values() for frame in frames if frame.module is module)
        return any(
            not frame.callees.get(op) and not draft.is_in_region(op) and not isinstance(op, ast.alias)
            for frame in frames
            for op in frame.ops
        ) or any(
            frames[0].module is module and not draft.is_in_region(scope.node) and self._is_traced(frames)
            for scope, frames in self.by_scope.items()
        )

    @staticmethod
    def _is_traced(frames: list[Frame]) -> bool:
        return any(frame.builds_ops and not frame.ops for frame in frames)

    def add_scopes(self) -> None:
        self._decorate()
        self._keep_shared_behaviour()
        for node, frame in {node: frame for frame, node in self.places}.items():
            draft = self.drafts[frame.module]
            if self._is_covered(frame, node):
                continue
            if isinstance(node, ast.stmt):
                draft.restructuring.eager.add(node)
            else:
                self._hoist(draft, frame, node)
        for scope in {frame.scope: None for frame, _ in self.places}:
            self._join_blocks(self.by_scope[scope], self.by_scope[scope][0].body)

    def _decorate(self) -> None:
        """The shim puts an imported module's functions in graph scope, unless they say otherwise."""
        inside_expressions = {
            callee.scope
            for frame, node in self.places
            for inner in (ast.walk(node) if isinstance(node, ast.expr) else ())
            for callee in frame.callees.get(inner, ())
            if callee.is_direct and self._only_calls(frame, node)
        }
        for frames in self.functions:
            scope, draft = frames[0].scope, self.drafts[frames[0].module]
            is_outermost = not any(frame.function for frame in list(frames[0].closures())[1:])
            is_wrapped = draft.needs_shim and is_outermost and draft.module.modules.importers[draft.module]
            uses_tensorflow = any(frame.ops or frame.builds_ops for frame in frames)
            if uses_tensorflow and (is_wrapped or scope in inside_expressions):
                self.decorated.add(scope)
                _add_decorator(draft, scope, "eager")

    def _keep_shared_behaviour(self) -> None:
        """A function that both a pipeline and the model call stays TF1 code, so it needs TF1's shapes."""
        for scope, frames in self.by_scope.items():
            draft, traced = self.drafts.get(frames[0].module), self.frames.intersection(frames)
            is_shared = 0 < len(traced) < len(frames) and isinstance(scope.node, FUNCTIONS)
            if draft and is_shared and any(map(_depends_on_behaviour, traced)):
                _add_decorator(draft, scope, "graph")

    @staticmethod
    def _ops(frame: Frame, node: ast.AST) -> Iterator[list[Frame]]:
        """For each op, the functions that it calls. That is none for TensorFlow's own."""
        for op in frame.ops.intersection(ast.walk(node)):
            yield [callee for callee in frame.callees.get(op, ()) if callee.is_direct]

    def _only_calls(self, frame: Frame, node: ast.AST) -> bool:
        return all(self._ops(frame, node))

    def _is_covered(self, frame: Frame, node: ast.AST) -> bool:
        callees = list(self._ops(frame, node))
        is_inside = frame in self.frames and self.frames.issuperset(self.by_scope[frame.scope])
        return is_inside or all(some and all(one.scope in self.decorated for one in some) for some in callees)

    def _hoist(self, draft: Draft, frame: Frame, node: ast.AST) -> None:
        statement = draft.syntax.statement_of(node)
        target = statement.targets[0] if isinstance(statement, ast.Assign) else None
        stem = (getattr(target, "id", "") or getattr(target, "attr", "")).strip("_")
        stem = "_".join(word for word in stem.split("_") if word not in ("iterator", "iter", "it", "next"))
        taken = frame.scope.names() | frame.scope.module.bindings.keys() | draft.new_names
        name = unused_name(["dataset", f"{stem}_dataset" if stem else "batches", "pipeline"], taken)
        draft.new_names.add(name)
        code = shifted(draft.text.render(draft.edits, node), remove=draft.indent_of(node))
        line = f"{name} = {code if parses(code) else f'({code})'}"
        block = f"with {draft.bridge('eager')}():\n{indented(line, draft.indent_unit)}"
        draft.restructuring.before.setdefault(statement, []).append(block)
        draft.edits.append(draft.text.edit(node, name))

    def _join_blocks(self, frames: list[Frame], block: list[ast.stmt]) -> bool:
        """Take in the plain statements between eager ones. Says whether the whole block can be eager."""
        plan = self.drafts[frames[0].module].restructuring
        for node in block:
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                parts = [getattr(node, name, []) for name in ("body", "orelse", "finalbody")]
                fits = [self._join_blocks(frames, part) for part in parts]
                inner = {inside for inside in ast.walk(node) if inside in plan.eager and inside is not node}
                if inner and all(fits) and isinstance(node, ast.If) and self._is_quiet(frames, node.test):
                    plan.eager -= inner
                    plan.eager.add(node)
        fitting = [node in plan.eager or self._is_quiet(frames, node) for node in block]
        anchors = [index for index, node in enumerate(block) if node in plan.eager or node in plan.before]
        for first, last in pairwise(anchors):
            if all(fitting[first:last]) and block[first] in plan.eager:
                plan.eager.update(block[first:last])
        return all(fitting)

    def _is_quiet(self, frames: list[Frame], node: ast.AST) -> bool:
        if isinstance(node, FUNCTIONS):
            return any(node is others[0].scope.node for others in self.functions)
        calls_unknown = any(frame.effects.intersection(ast.walk(node)) for frame in frames)
        return (
            isinstance(node, (*_QUIET, ast.expr))
            and not calls_unknown
            and not any(is_graph_code(frame, node) or not self._is_covered(frame, node) for frame in frames)
        )


def _depends_on_behaviour(frame: Frame) -> bool:
    comparisons = (node for node in frame.values if isinstance(node, ast.Compare))
    compared = (frame.values[side] for node in comparisons for side in (node.left, *node.comparators))
    has_shapes = any(atoms(value, Static) for value in frame.values.values())
    return has_shapes or any(atoms(value, Tensor) for value in compared)


def _add_decorator(draft: Draft, scope: Scope, name: str) -> None:
    start = draft.text.span(scope.node).start
    decorator = f"@{draft.bridge(name)}()\n{draft.indent_of(scope.node)}"
    draft.edits.append(draft.text.edit(Span(start, start + 1), decorator, draft.text.text[start]))
