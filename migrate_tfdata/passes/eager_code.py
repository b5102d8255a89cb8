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
    Dataset,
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
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.graph import Arrival, Graph, Op, Use
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.blocks import starts_its_statement
from migrate_tfdata.passes.new_code import code_of_uses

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
    _graph_frames: dict[Frame, bool] = field(default_factory=dict)

    def executes(self, module: Module, node: ast.AST) -> bool:
        """Whether the node runs eagerly, as a part of this code."""
        functions = [(frame, frame.scope.node) for frame in self.frames]
        return _is_in(module, node, [*self.eager, *self.moved, *functions])

    def includes(self, module: Module, node: ast.AST) -> bool:
        return self.executes(module, node) or _is_in(module, node, self.inert)

    def add_graph(self, graph: Graph) -> None:
        """Add all that a flow graph rewrites."""
        facts = self.selection.facts
        for boundary in graph.boundaries:
            if boundary.dropped and boundary.arrival is not Arrival.MERGED:
                self.signatures.add(boundary.scope)
        for node in _moved_code(graph):
            for frame in facts.frames[facts.scope(node)]:
                self.moved[frame, node] = None
        for frame, node in self.moved:
            self._check_moved(frame, node)
            self._add_definitions(frame, node)
            self.follow(frame, node)
        if not any(run.use for run in graph.runs) and not any(one.builder for one in graph.pipelines()):
            self._note_traced_calls()
        for node, pipeline in graph.replacements.items():
            if not pipeline.builder:
                for frame in facts.frames_of(node):
                    self.add(frame, pipeline.dataset or node)
        for run in graph.runs:
            if run.use and _computes(facts, run.use):
                for frame in facts.frames_of(run.node):
                    self._add_run(frame, run.node)

    def _note_traced_calls(self) -> None:
        """Where no run computes anything, each call on an element ends up inside a `map`."""
        facts = self.selection.facts
        parts = [part for _, node in self.moved for part in ast.walk(node)]
        for call in (part for part in parts if self.selection.is_lazy(facts.value(part))):
            for callee in facts.callees(call):
                self.traced.update(callee.below())

    def _add_run(self, frame: Frame, run: ast.Call) -> None:
        statement = frame.module.syntax.statement_of(run)
        has_other_ops = any(node in frame.ops and not contains(run, node) for node in ast.walk(statement))
        if has_other_ops or not isinstance(statement, _SIMPLE):
            raise refusal_at(frame, run, "one statement both computes on the data and uses the graph")
        self.eager[frame, statement] = None

    def add_unread_stages(self) -> None:
        """A stage that no iterator reads, such as one that is thrown away, goes where its input goes."""
        selection, trace = self.selection, self.selection.facts.trace
        read = _stages_of(trace.iterators)
        own = _stages_of(atoms(selection.origins | selection.fed_to_graph, DataIterator))
        if not own:
            return
        for stage in trace.datasets:
            is_unread = not (stage in read or stage.is_nested or stage.sources)
            if is_unread and own.intersection(stage.upstream()) and stage.site.frame not in self.frames:
                with suppress(RefusalError):
                    self.add(stage.site.frame, stage.site.node)

    def _check_moved(self, frame: Frame, node: ast.AST) -> None:
        for part in ast.walk(node):
            sources = sources_of(frame.values.get(part, ())) - self.selection.kept
            if not all(map(self.selection.has, sources)) and not self.selection.facts.is_variable(part):
                reason = "this part of the pipeline reads something that the graph computes"
                raise refusal_at(frame, part, reason)

    def add(self, frame: Frame, node: ast.AST) -> None:
        """Add some code that builds a part of the pipeline, and all that it is built from."""
        if any((frame, node) in places for places in (self.eager, self.inert, self.moved)):
            return
        statement = frame.module.syntax.statement_of(node)
        ops = [inner for inner in ast.walk(node) if inner in frame.ops]
        if not frame.module.dialect.builds_graphs or all(self._calls_graph_code(frame, op) for op in ops):
            self.inert[frame, node] = None
        elif isinstance(statement, _SIMPLE) and not self.is_graph_code(frame, statement):
            node = statement
            self.eager[frame, node] = None
            self._add_definitions(frame, node)
        elif isinstance(node, ast.expr) and not self.is_graph_code(frame, node):
            can_be_hoisted = starts_its_statement(self.selection.facts, node)
            if not can_be_hoisted and not all(_can_be_decorated(frame.callees.get(op, [])) for op in ops):
                raise refusal_at(frame, node, "the dataset is built in the middle of a graph expression")
            self.eager[frame, node] = None
        else:
            raise refusal_at(frame, node, "one statement builds both the pipeline and the graph")
        self.follow(frame, node)

    def _calls_graph_code(self, frame: Frame, call: ast.AST) -> bool:
        return any(map(self._has_graph_code, frame.direct_callees(call)))

    def _add_definitions(self, frame: Frame, node: ast.AST) -> None:
        self.definitions.update(
            frame.definitions[part] for part in ast.walk(node) if part in frame.definitions
        )

    def follow(self, frame: Frame, node: ast.AST) -> None:
        """Add what this code reads and calls."""
        for inner in ast.walk(node):
            self._follow_read(frame, inner)
            for callee in frame.callees.get(inner, ()):
                self._follow_call(callee)

    def _follow_call(self, callee: Frame) -> None:
        if self._has_graph_code(callee):
            results = [node.value for node in ast.walk(callee.scope.node) if isinstance(node, ast.Return)]
            for result in results:
                if result and self._is_part(callee.values.get(result, ())):
                    self.add(callee, result)
        elif callee not in self.frames:
            below = list(callee.below())
            self.frames.update(below)
            for inner in below:
                self.definitions.update(inner.definitions.values())
                for read in inner.captured:
                    self._follow_read(inner, read)

    def _follow_read(self, frame: Frame, read: ast.AST) -> None:
        is_new = read in frame.reaching and (frame, read) not in self.reads
        if not is_new or not self._is_part(value_at(frame, read)):
            return
        self.reads.add((frame, read))
        for found in frame.reaching[read]:
            if found.site.frame not in self.frames and self._is_part(found.value):
                self.definitions.add(found)
                self._follow_definition(found)

    def _follow_definition(self, found: Definition) -> None:
        frame, node = found.site[:2]
        scope = found.variable.scope if found.variable else None
        is_in_expression = scope and scope.block is not scope
        if is_in_expression or isinstance(node, FUNCTIONS):
            return
        if isinstance(node, ast.alias):
            self._follow_read(frame, node)
        elif isinstance(node, ast.arg):
            self._follow_argument(frame, node, found.value)
        elif not any(home is frame and contains(moved, node) for home, moved in self.moved):
            statement = frame.module.syntax.statement_of(node)
            self.add(frame, statement.iter if isinstance(statement, ast.For) else statement)

    def _follow_argument(self, frame: Frame, parameter: ast.arg, value: Value) -> None:
        if frame.is_direct and frame.caller and (argument := frame.arguments[parameter.arg].node):
            self.add(frame.caller, argument)
        elif built_in(value):
            raise refusal_at(
                frame, parameter, f"`{parameter.arg}` comes from a caller that cannot be followed"
            )

    def _is_part(self, value: Value) -> bool:
        """Whether it holds something of TensorFlow's that is built once, and does not depend on the graph."""
        for atom in leaves(value):
            is_built = isinstance(atom, (Tensor, Transformation)) or bool(built_in((atom,)))
            is_queue = isinstance(atom, Queue) and not self.selection.is_plumbing_atom(atom)
            if is_queue or (is_built and not sources_of((atom,)) and not self.selection.is_lazy_atom(atom)):
                return True
        return False

    def is_graph_code(self, frame: Frame, node: ast.AST) -> bool:
        parts = list(ast.walk(node))
        if any(call.frame is frame and call.node in parts for call in self.selection.facts.trace.model_calls):
            return True  # Keras built that model in the graph.
        if any(self._stays_in_graph(frame.values.get(part, ())) for part in parts):
            return True
        return any(self._has_graph_code(callee) for part in parts for callee in frame.callees.get(part, ()))

    def _has_graph_code(self, frame: Frame) -> bool:
        if not frame.handles_plumbing:
            return False
        if frame not in self._graph_frames:
            callees = (callee for found in frame.callees.values() for callee in found)
            has_own = any(map(self._stays_in_graph, frame.values.values()))
            self._graph_frames[frame] = has_own or any(map(self._has_graph_code, callees))
        return self._graph_frames[frame]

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


def refusal_at(frame: Frame, node: ast.AST, reason: str) -> RefusalError:
    return RefusalError(frame.module, node, reason, remedy=APART)


def _stages_of(iterators: Iterable[DataIterator]) -> set[Dataset]:
    return {stage for iterator in iterators for last in iterator.datasets for stage in last.upstream()}


def _is_in(module: Module, node: ast.AST, places: Iterable[Place]) -> bool:
    return any(frame.module is module and contains(outer, node) for frame, outer in places)


def _moved_code(graph: Graph) -> Iterator[ast.AST]:
    yield from (node for node, _ in code_of_uses(graph))
    for stream in graph.streams:
        for call, pipeline in stream.datasets.items():
            if pipeline.dataset:
                yield pipeline.dataset
            elif pipeline.queue:
                for argument in pipeline.queue.arguments.values():
                    if argument.node and not atoms(sources_of(argument.value), Dequeue):
                        yield argument.node
                if isinstance(call.func, ast.Attribute):
                    yield call.func


def _computes(facts: Facts, use: Use) -> bool:
    """Whether it does more than take elements and arrange their parts."""
    if not all(step in use.takes or (isinstance(step, Op) and step.is_wiring) for step in use.steps):
        return True
    parts = [part for result in use.results if isinstance(result, ast.expr) for part in ast.walk(result)]
    return any(part in facts.ops and part not in use.inputs for part in parts)


def _can_be_decorated(callees: list[Frame]) -> bool:
    return bool(callees) and all(one.is_direct and one.module.dialect.builds_graphs for one in callees)


def value_at(frame: Frame, node: ast.AST) -> Value:
    """An import has no value of its own, only that of the name it binds."""
    if isinstance(node, ast.alias) and node in frame.definitions:
        return frame.definitions[node].value
    return frame.values.get(node, ())
