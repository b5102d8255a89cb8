"""The parts of the modules on the shim that become TF2 code, and run eagerly."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.survey.obstacles import obstacles_in
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import Dataset, built_in, join
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.passes.eager_code import EagerCode
from migrate_tfdata.symbols.fates import api_name


class Regions:
    def __init__(self, facts: Facts, code: list[EagerCode], modules: set[Module]) -> None:
        self.facts, self.code, self.modules = facts, code, modules
        self.frames = {frame for one in code for frame in one.frames}
        self.functions = [
            scope
            for scope, frames in facts.frames.items()
            if isinstance(scope.node, FUNCTIONS)
            and self.frames.issuperset(frames)
            and frames[0].module in modules
        ]
        """Those that only pipelines call."""

    def mark(self, drafts: Mapping[Module, Draft], replaced: set[ast.AST]) -> None:
        """`replaced` are the ops that the new code no longer has."""
        for scope in self.functions:
            drafts[self.facts.module_of_scope(scope)].regions.append(scope.node)
        for code in self.code:
            neutral = (place for place in code.inert if not code.is_graph_code(*place))
            for frame, node in (*code.eager, *code.moved, *neutral):
                if frame.module in drafts:
                    drafts[frame.module].regions.append(node)
        for module, draft in drafts.items():
            draft.keeps_graph = True
            has_pipeline = draft.regions or any(self.facts.module(node) is module for node in replaced)
            draft.needs_shim = (
                not has_pipeline or bool(obstacles_in(module)) or self._has_graph_code(draft, replaced)
            )

    def _has_graph_code(self, draft: Draft, replaced: set[ast.AST]) -> bool:
        """Whether any op of the module is left outside its pipelines."""
        module = draft.module
        scopes = {scope: frames for scope, frames in self.facts.frames.items() if frames[0].module is module}
        followed = {routine_of(module, scope.node)[1] for scope in scopes}
        roots = {name for name, dotted in module.summary.exports.items() if dotted and api_name(dotted)}
        if any(seed.site.frame.module is module for seed in self.facts.trace.seeds):
            return True
        if any(one.line not in followed and roots & one.mentions for one in module.summary.routines):
            return True
        made = (one.site for one in (*self.facts.trace.iterators, *self.facts.trace.dequeues))
        if any(site.frame.module is module and site.node not in replaced for site in made):
            return True
        ops = (
            op
            for frames in scopes.values()
            for frame in frames
            for op in frame.ops
            if not frame.callees.get(op)
        )
        traced = (
            scope.node
            for scope, frames in scopes.items()
            if any(one.builds_ops and not one.ops for one in frames)
        )
        left = (node for node in (*ops, *traced) if node not in replaced and not isinstance(node, ast.alias))
        return not all(map(draft.is_in_region, left))


def meetings_with_tf2(trace: Trace, on_shim: Mapping[Module, object]) -> Iterator[tuple[Frame, ast.AST]]:
    """Where graph code calls TF2 code, and where TF2 code iterates over a graph module's dataset."""
    yield from (site[:2] for site, last in trace.eager_loops if _crosses(site.frame, last, on_shim))
    for frame in (frame for frame in trace.frames if frame.module in on_shim):
        yield from ((frame, node) for node in frame.ops if _is_call_of_tf2_code(frame, node))


def _crosses(frame: Frame, last: Dataset, on_shim: Mapping[Module, object]) -> bool:
    is_shimmed = any(stage.site.frame.module in on_shim for stage in last.upstream())
    return is_shimmed and not frame.module.dialect.builds_graphs


def _is_call_of_tf2_code(frame: Frame, node: ast.AST) -> bool:
    """With tensors going in or coming out, it only adds ops to the graph."""
    if isinstance(node, ast.alias):
        return True
    callees = [callee for callee in frame.callees.get(node, ()) if callee.is_direct]
    given = (argument.value for one in callees for argument in one.arguments.values())
    crossing = join(*given, *(one.returned for one in callees))
    dialects = {inner.module.dialect for one in callees for inner in one.below() if inner.builds_ops}
    return (
        dialects == {Dialect.TF2}
        and not built_in(crossing)
        and not any(one.handles_plumbing for one in callees)
    )
