"""The code that has to run eagerly in a module that keeps its graph: all that a pipeline is built from."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, contains
from migrate_tfdata.analysis.trace import Definition, Frame
from migrate_tfdata.analysis.values import (
    DataIterator,
    Dequeue,
    Initializer,
    Plumbing,
    Queue,
    Session,
    Tensor,
    Transformation,
    Value,
    atoms,
    built_in,
    leaves,
    sources_of,
)
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.graph import Arrival, Graph, Op, Use
from migrate_tfdata.flow.selection import Selection

APART = "build the dataset in statements of its own, from values that the graph does not share"
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Import, ast.ImportFrom)
Place = tuple[Frame, ast.AST]


@dataclass(eq=False)
class EagerCode:
    selection: Selection
    eager: dict[Place, None] = field(default_factory=dict)
    """Statements, and expressions within graph statements."""
    moved: dict[Place, None] = field(default_factory=dict)
    """Code that is written anew, in a function or in a statement of its own."""
    inert: dict[Place, None] = field(default_factory=dict)
    """Code that only describes or passes on parts of the pipeline."""
    frames: set[Frame] = field(default_factory=set)
    """Calls that do nothing with a graph."""
    traced: set[Frame] = field(default_factory=set)
    """Those that a `map` will trace. They build ops either way, so the graph may call the same code."""
    reads: set[Place] = field(default_factory=set)
    definitions: set[Definition] = field(default_factory=set)
    signatures: set[Scope] = field(default_factory=set)
    """The functions whose parameters or results change."""
    _has_graph_code: dict[Frame, bool] = field(default_factory=dict)

    def executes(self, module: Module, node: ast.AST) -> bool:
        """Whether the node runs eagerly, as a part of this code."""
        functions = [(frame, frame.scope.node) for frame in self.frames]
        return _is_in(module, node, [*self.eager, *self.moved, *functions])

    def includes(self, module: Module, node: ast.AST) -> bool:
        return self.executes(module, node) or _is_in(module, node, self.inert)

    def add_graph(self, graph: Graph) -> None:
        facts = self.selection.facts
        self.signatures.update(
            one.scope for one in graph.boundaries if one.dropped and one.arrival is not Arrival.MERGED
        )
        for node in _moved_code(graph):
            for frame in facts.frames[facts.scope(node)]:
                self.moved[frame, node] = None
        for frame, node in list(self.moved):
            self._check_moved(frame, node)
            self.definitions.update(filter(None, map(frame.definitions.get, ast.walk(node))))
            self.follow(frame, node)
        if not any(run.use for run in graph.runs) and not any(one.builder for one in graph.pipelines()):
            calls = (
                part
                for _, node in self.moved
                for part in ast.walk(node)
                if self.selection.is_lazy(facts.value(part))
            )
            self.traced.update(
                inner for call in calls for callee in facts.callees(call) for inner in callee.below()
            )
        for node, pipeline in graph.replacements.items():
            for frame in facts.frames_of(node) if not pipeline.builder else ():
                self.add(frame, pipeline.dataset or node)
        for run in (run for run in graph.runs if run.use and not _only_takes(run.use, self)):
            for frame in facts.frames_of(run.node):
                statement = facts.statement(run.node)
                others = (
                    one
                    for one in ast.walk(statement)
                    if one in frame.ops and not facts.is_inside(one, run.node)
                )
                if not isinstance(statement, _SIMPLE) or any(others):
                    raise facts.refusal(
                        run.node, "one statement both computes on the data and uses the graph", APART
                    )
                self.eager[frame, statement] = None

    def add_unread_stages(self) -> None:
        """A stage that no iterator reads, such as one that is thrown away, goes where its input goes."""
        trace, selection = self.selection.facts.trace, self.selection
        read = {one: {stage for last in one.datasets for stage in last.upstream()} for one in trace.iterators}
        own = {
            stage
            for one, stages in read.items()
            if one in selection.origins or one in selection.fed_to_graph
            for stage in stages
        }
        for stage in trace.datasets if own else ():
            is_unread = not (
                stage.is_nested or stage.sources or any(stage in stages for stages in read.values())
            )
            if is_unread and own.intersection(stage.upstream()) and stage.site.frame not in self.frames:
                with suppress(RefusalError):
                    self.add(*stage.site[:2])

    def _check_moved(self, frame: Frame, node: ast.AST) -> None:
        for part in ast.walk(node):
            sources = sources_of(frame.values.get(part, ()))
            is_own = (self.selection.has(one) or one in self.selection.kept for one in sources)
            if not all(is_own) and not isinstance(part, (ast.Name, ast.Attribute)):
                raise self._refusal(
                    frame, part, "this part of the pipeline reads something that the graph computes"
                )

    def add(self, frame: Frame, node: ast.AST) -> None:
        if any((frame, node) in places for places in (self.eager, self.inert, self.moved)):
            return
        statement = frame.module.syntax.statement_of(node)
        ops = [inner for inner in ast.walk(node) if inner in frame.ops]
        mixed = [
            op
            for op in ops
            if any(one.is_direct and self.has_graph_code(one) for one in frame.callees.get(op, ()))
        ]
        if not frame.module.dialect.builds_graphs or ops == mixed:
            self.inert[frame, node] = None
        elif isinstance(statement, _SIMPLE) and not self.is_graph_code(frame, statement):
            node = statement
            self.eager[frame, node] = None
            self.definitions.update(filter(None, map(frame.definitions.get, ast.walk(node))))
        elif isinstance(node, ast.expr) and not self.is_graph_code(frame, node):
            facts = self.selection.facts
            can_be_hoisted = facts.is_unconditional(node) and not facts.effects_before(node)
            if not can_be_hoisted and not all(_can_be_decorated(frame.callees.get(op, [])) for op in ops):
                raise self._refusal(frame, node, "the dataset is built in the middle of a graph expression")
            self.eager[frame, node] = None
        else:
            raise self._refusal(frame, node, "one statement builds both the pipeline and the graph")
        self.follow(frame, node)

    def follow(self, frame: Frame, node: ast.AST) -> None:
        for inner in ast.walk(node):
            self._follow_read(frame, inner)
            for callee in frame.callees.get(inner, ()):
                self._follow_call(callee)

    def _follow_call(self, callee: Frame) -> None:
        if self.has_graph_code(callee):
            for node in ast.walk(callee.scope.node):
                if (
                    isinstance(node, ast.Return)
                    and node.value
                    and self._is_part(callee.values.get(node.value, ()))
                ):
                    self.add(callee, node.value)
        elif callee not in self.frames:
            below = list(callee.below())
            self.frames.update(below)
            for inner in below:
                self.definitions.update(inner.definitions.values())
                for read in inner.captured:
                    self._follow_read(inner, read)

    def _follow_read(self, frame: Frame, read: ast.AST) -> None:
        if (
            (frame, read) in self.reads
            or read not in frame.reaching
            or not self._is_part(value_at(frame, read))
        ):
            return
        self.reads.add((frame, read))
        for found in frame.reaching[read]:
            if found.site.frame not in self.frames and self._is_part(found.value):
                self.definitions.add(found)
                self._follow_definition(found)

    def _follow_definition(self, found: Definition) -> None:
        frame, node = found.site[:2]
        scope = found.variable.scope if found.variable else None
        if (scope and scope.block is not scope) or isinstance(node, FUNCTIONS):
            return
        if isinstance(node, ast.alias):
            self._follow_read(frame, node)
        elif not isinstance(node, ast.arg):
            statement = frame.module.syntax.statement_of(node)
            is_moved = any(
                home is frame and self.selection.facts.is_inside(node, one) for home, one in self.moved
            )
            if not is_moved:
                self.add(frame, statement.iter if isinstance(statement, ast.For) else statement)
        elif frame.is_direct and frame.caller and (argument := frame.arguments[node.arg].node):
            self.add(frame.caller, argument)
        elif built_in(found.value):
            raise self._refusal(frame, node, f"`{node.arg}` comes from a caller that cannot be followed")

    def _is_part(self, value: Value) -> bool:
        """Whether it holds something of TensorFlow's that is built once, and does not depend on the graph."""
        for atom in leaves(value):
            is_built = isinstance(atom, (Tensor, Transformation)) or bool(built_in((atom,)))
            is_queue = isinstance(atom, Queue) and not self.selection.is_plumbing_atom(atom)
            if is_queue or (is_built and not sources_of((atom,)) and not self.selection.is_lazy_atom(atom)):
                return True
        return False

    def is_graph_code(self, frame: Frame, node: ast.AST) -> bool:
        return any(
            self._stays_in_graph(frame.values.get(inner, ()))
            or any(map(self.has_graph_code, frame.callees.get(inner, ())))
            for inner in ast.walk(node)
        )

    def has_graph_code(self, frame: Frame) -> bool:
        if frame not in self._has_graph_code:
            callees = (callee for found in frame.callees.values() for callee in found)
            self._has_graph_code[frame] = frame.handles_plumbing and (
                any(map(self._stays_in_graph, frame.values.values()))
                or any(map(self.has_graph_code, callees))
            )
        return self._has_graph_code[frame]

    def _stays_in_graph(self, value: Value) -> bool:
        selection = self.selection
        for atom in leaves(value):
            if isinstance(atom, (DataIterator, Initializer, Plumbing, Session)):
                own = atom.iterator if isinstance(atom, Initializer) else atom
                if own not in selection.origins:
                    return True
            elif sources_of((atom,)) and not selection.is_lazy_atom(atom):
                return True
        return False

    def _refusal(self, frame: Frame, node: ast.AST, reason: str) -> RefusalError:
        return RefusalError(frame.module, node, reason, remedy=APART)


def _is_in(module: Module, node: ast.AST, places: Iterable[Place]) -> bool:
    return any(frame.module is module and contains(outer, node) for frame, outer in places)


def _moved_code(graph: Graph) -> Iterator[ast.AST]:
    for use in (*graph.uses(), *(function.use for function in graph.functions)):
        yield from (step.node for step in use.steps if isinstance(step, Op))
        yield from (result for result in use.results if isinstance(result, ast.expr))
    for stream in graph.streams:
        for call, pipeline in stream.datasets.items():
            if pipeline.dataset:
                yield pipeline.dataset
            elif pipeline.queue:
                given = pipeline.queue.arguments.values()
                yield from (
                    one.node for one in given if one.node and not atoms(sources_of(one.value), Dequeue)
                )
                yield from [call.func] if isinstance(call.func, ast.Attribute) else []


def _only_takes(use: Use, code: EagerCode) -> bool:
    results = (result for result in use.results if isinstance(result, ast.expr))
    is_wired = all(step in use.takes or (isinstance(step, Op) and step.is_wiring) for step in use.steps)
    return is_wired and all(
        code.selection.facts.ops.isdisjoint(part for part in ast.walk(one) if part not in use.inputs)
        for one in results
    )


def _can_be_decorated(callees: list[Frame]) -> bool:
    return bool(callees) and all(one.is_direct and one.module.dialect.builds_graphs for one in callees)


def value_at(frame: Frame, node: ast.AST) -> Value:
    """An import has no value of its own, only that of the name it binds."""
    if isinstance(node, ast.alias) and node in frame.definitions:
        return frame.definitions[node].value
    return frame.values.get(node, ())
