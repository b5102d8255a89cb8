"""The parts of the modules on the shim that become TF2 code, and run eagerly."""

import ast
from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope
from migrate_tfdata.analysis.survey.obstacles import obstacles_in
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import Dataset, built_in, join
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.passes.eager_code import EagerCode
from migrate_tfdata.symbols.fates import api_name


class Regions:
    def __init__(self, facts: Facts, code: list[EagerCode], modules: set[Module]) -> None:
        self.facts, self.code, self.modules = facts, code, modules
        self.frames = {frame for one in code for frame in one.frames}
        self.functions = [scope for scope in facts.frames if self._only_serves_pipelines(scope)]

    def _only_serves_pipelines(self, scope: Scope) -> bool:
        calls = self.facts.frames[scope]
        is_on_shim = calls[0].module in self.modules
        return isinstance(scope.node, FUNCTIONS) and is_on_shim and self.frames.issuperset(calls)

    def mark(self, drafts: Mapping[Module, Draft], rewrite: Builder) -> None:
        """Give each draft its regions, and say whether the rest of it needs the shim."""
        for scope in self.functions:
            drafts[self.facts.module_of_scope(scope)].regions.append(scope.node)
        for code in self.code:
            neutral = [place for place in code.inert if not code.is_graph_code(*place)]
            for frame, node in (*code.eager, *code.moved, *neutral):
                if frame.module in drafts:
                    drafts[frame.module].regions.append(node)
        replaced = _replaced_ops(rewrite)
        for module, draft in drafts.items():
            draft.keeps_graph = True
            has_pipeline = draft.regions or any(self.facts.module(node) is module for node in replaced)
            is_all_pipeline = has_pipeline and not obstacles_in(module)
            draft.needs_shim = not is_all_pipeline or self._has_graph_code(draft, replaced)

    def _has_graph_code(self, draft: Draft, replaced: set[ast.AST]) -> bool:
        """Whether any op of the module is left outside its pipelines."""
        module, trace = draft.module, self.facts.trace
        frames = [frame for frame in trace.frames if frame.module is module]
        if any(seed.site.frame.module is module for seed in trace.seeds) or _has_unseen_ops(module, frames):
            return True
        origins = [*(one.site for one in trace.iterators), *(one.site for one in trace.dequeues)]
        if any(site.frame.module is module and site.node not in replaced for site in origins):
            return True
        ops = [op for frame in frames for op in frame.ops if not frame.direct_callees(op)]
        traced = [frame.scope.node for frame in frames if frame.builds_ops and not frame.ops]
        left = (node for node in (*ops, *traced) if node not in replaced and not isinstance(node, ast.alias))
        return not all(map(draft.is_in_region, left))


def _has_unseen_ops(module: Module, frames: list[Frame]) -> bool:
    """Whether a function that was not followed names TensorFlow."""
    followed = {routine_of(module, scope.node)[1] for scope in {frame.scope for frame in frames}}
    aliases = {name for name, dotted in module.summary.exports.items() if dotted and api_name(dotted)}
    return any(one.line not in followed and aliases & one.mentions for one in module.summary.routines)


def _replaced_ops(rewrite: Builder) -> set[ast.AST]:
    """The ops that the new code no longer has."""
    selection, graph = rewrite.selection, rewrite.graph
    replaced = {origin.site.node for origin in (*selection.origins, *selection.fed_to_graph)}
    replaced.update(graph.replacements, graph.model_inputs)
    for stream in graph.streams:
        replaced.update(stream.datasets)
    for statement in graph.removal.statements:
        replaced.update(node for node in ast.walk(statement) if node in rewrite.facts.ops)
    return replaced


def meetings_with_tf2(trace: Trace, on_shim: Mapping[Module, object]) -> Iterator[tuple[Frame, ast.AST]]:
    """Where graph code calls TF2 code, and where TF2 code iterates over a graph module's dataset."""
    for site, last in trace.eager_loops:
        if _crosses(site.frame, last, on_shim):
            yield site.frame, site.node
    for frame in trace.frames:
        if frame.module in on_shim:
            yield from ((frame, node) for node in frame.ops if _is_call_of_tf2_code(frame, node))


def _crosses(frame: Frame, last: Dataset, on_shim: Mapping[Module, object]) -> bool:
    is_shimmed = any(stage.site.frame.module in on_shim for stage in last.upstream())
    return is_shimmed and not frame.module.dialect.builds_graphs


def _is_call_of_tf2_code(frame: Frame, node: ast.AST) -> bool:
    """With tensors going in or coming out, it only adds ops to the graph."""
    if isinstance(node, ast.alias):
        return True
    callees = frame.direct_callees(node)
    given = (argument.value for one in callees for argument in one.arguments.values())
    crossing = join(*given, *(one.returned for one in callees))
    dialects = {inner.module.dialect for one in callees for inner in one.below() if inner.builds_ops}
    handles_plumbing = any(callee.handles_plumbing for callee in callees)
    return dialects == {Dialect.TF2} and not built_in(crossing) and not handles_plumbing
