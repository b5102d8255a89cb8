"""The interpreter's memory, and the operations that all of its parts share."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar, cast

from migrate_tfdata.analysis.focus import Focus
from migrate_tfdata.analysis.modules import Module, Modules
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.state import Binding, Changes, State
from migrate_tfdata.analysis.trace import Definition, Frame, Loop, Site, Trace, Variable
from migrate_tfdata.analysis.values import (
    NUMBER,
    TEXT,
    UNKNOWN,
    Arguments,
    Array,
    Atom,
    BoundMethod,
    Class,
    Const,
    Container,
    Fetched,
    Form,
    Function,
    GraphState,
    Opaque,
    Partial,
    Risk,
    Source,
    Tensor,
    Value,
    join,
    leaves,
    sources_of,
)

T = TypeVar("T")
MOST_STEPS = 500_000
DEFAULT_SESSION = "default session"


class TooComplexError(Exception):
    """The program takes more steps to follow than a run may spend on it."""


@dataclass
class Exits:
    """The states in which control left a loop or a function early."""

    mark: int
    breaks: list[Changes] = field(default_factory=list)
    continues: list[Changes] = field(default_factory=list)


@dataclass
class Tracing:
    """What a function does while TensorFlow turns it into a graph."""

    is_dataset: bool
    sources: set[Source] = field(default_factory=set)
    risks: set[Risk] = field(default_factory=set)
    """Both are those of the tensors that it reads from variables."""
    is_random: bool = False
    has_op_seed: bool = False
    calls_python: bool = False
    callbacks: list[Frame] = field(default_factory=list)


class Machine(ABC):
    frame: Frame
    scope: Scope

    def __init__(self, modules: Modules, focus: Focus) -> None:
        self.modules, self.focus = modules, focus
        self.stays_in: Module | None = None
        """Set while calls into other shimmed modules are not followed."""
        self.trace = Trace()
        self.state = State()
        self.time = 0
        self.loops: tuple[Loop, ...] = ()
        self.loop_exits = Exits(0)
        self.function_exits = Exits(0)
        self.tracings: list[Tracing] = []
        self.functions: list[Function] = []
        self.running_lambdas: list[Function] = []
        self.is_in_eager_scope = False
        self.has_filled_objects = False
        self.has_set_shapes = False
        """Any tensor may have been told sizes that its op does not show."""
        self.holder_classes: dict[ast.AST, Class] = {}
        self.controls: Value = ()
        """What `control_dependencies` adds to each new op."""
        self._graph_states: dict[bool, GraphState] = {}

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def execute(self, body: Sequence[ast.stmt]) -> bool:
        """Says whether control can reach the end."""

    @abstractmethod
    def call(self, node: ast.AST, callee: Value, arguments: Arguments, is_direct: bool = False) -> Value: ...

    @abstractmethod
    def call_method(
        self, node: ast.AST, receiver: Atom, name: str, arguments: Arguments, is_direct: bool = False
    ) -> Value: ...

    @abstractmethod
    def module_frame(self, module: Module) -> Frame | None:
        """Run a module if it has not run yet. None for one that has no bearing on TensorFlow code."""

    def skips(self, module: Module) -> bool:
        return self.stays_in not in (None, module) and module in self.focus.shimmed and not self.in_dataset

    def tick(self) -> int:
        self.time += 1
        if self.time > MOST_STEPS:
            raise TooComplexError
        return self.time

    def site(self, node: ast.AST) -> Site:
        return Site(self.frame, node, self.tick(), self.loops)

    def allocate(self, key: Hashable, make: Callable[[], T]) -> T:
        """One object for each key and frame, however often a loop comes by."""
        allocations = self.frame.allocations
        if key not in allocations:
            allocations[key] = make()
        return cast(T, allocations[key])

    def opaque(self, node: ast.AST, origin: str = "", dtype: str | None = None) -> Value:
        return (self.allocate((node, Opaque), lambda: Opaque(origin, dtype, node=node)),)

    def container(
        self, key: Hashable, kind: str, items: dict[Atom, Value] | None = None, rest: Value = ()
    ) -> Container:
        node = key[0] if isinstance(key, tuple) else key
        assert isinstance(node, ast.AST)
        container = self.allocate((key, kind), lambda: Container(kind, site=self.site(node)))
        if container.changed_at:
            # A loop has come round, and this is a new container that nothing has changed yet.
            self.state.set(container, Binding(()))
        for index, item in (items or {}).items():
            container.items[index] = join(container.items.get(index, ()), item)
        container.rest = join(container.rest, rest)
        return container

    def sequence(self, key: Hashable, kind: str, items: Sequence[Value]) -> Container:
        return self.container(key, kind, {Const(index): item for index, item in enumerate(items)})

    def variable(self, name: str) -> Variable | None:
        key = (self.scope, name)
        if key not in self.frame.variables:
            scope = self.scope.owner(name)
            frames = (frame for frame in self.frame.closures() if scope and frame.scope is scope.block)
            self.frame.variables[key] = Variable(next(frames), scope, name) if scope else None
        return self.frame.variables[key]

    def definition(self, node: ast.AST, variable: Variable | None, value: Value) -> Definition:
        definitions = self.frame.definitions
        if node not in definitions:
            definitions[node] = Definition(self.site(node), variable)
        definitions[node].value = join(definitions[node].value, value)
        return definitions[node]

    def bind(self, node: ast.AST, variable: Variable, value: Value) -> None:
        self.state.set(variable, Binding(value, (self.definition(node, variable, value),)))

    def bind_name(self, node: ast.AST, name: str, value: Value) -> None:
        if variable := self.variable(name):
            if variable.owner is not self.frame:
                self.note_effect(node)
            self.bind(node, variable, value)

    def change(self, node: ast.AST, target: Atom, added: Value = ()) -> None:
        """Note that an object is changed in place."""
        if isinstance(target, Fetched) and target.run and target.rank != 0:
            target.run.may_write = True
        if isinstance(target, Opaque):
            if target not in (*UNKNOWN, *NUMBER, *TEXT):
                for view in target.views if isinstance(target, Array) else target.relatives or [target]:
                    view.changed_at = self.tick()
            self.escape(node, added)
        if isinstance(target, Container):
            target.changed_at = self.tick()
            self.state.add(target, Binding((), (self.definition(node, None, (target,)),)))
            # A container of graph tensors is itself built anew wherever they are run.
            if (target.site and self.frame in target.site.frame.callers()) or sources_of((target,)):
                return
        self.note_effect(node)

    def note_effect(self, node: ast.AST | None) -> None:
        for frame in self.frame.callers():
            if node is None or node in frame.effects:
                return
            frame.effects.add(node)
            node = frame.call

    def note_static_shapes(self, node: ast.AST | None) -> None:
        for frame in self.frame.callers():
            if node is not None:
                frame.needs_static_shapes.add(node)
            node = frame.call

    def note_plumbing(self) -> None:
        for frame in self.frame.callers():
            frame.handles_plumbing = frame.handles_data = True

    def note_op(self, node: ast.AST | None) -> None:
        if self.is_in_eager_scope:
            return
        self.frame.builds_ops = True
        for frame in self.frame.callers() if not self.tracings else ():
            if node is None or node in frame.ops:
                return
            frame.ops.add(node)
            node = frame.call

    def graph_state(self, node: ast.AST, may_read_inputs: bool = False) -> Value:
        """One source of each kind stands for all of it, which keeps the values of a large model small."""
        for kind in (False, may_read_inputs):
            if kind not in self._graph_states:
                self._graph_states[kind] = GraphState(self.site(node), may_read_inputs=kind)
        certain = frozenset[Source]([self._graph_states[False]])
        sources = certain | {self._graph_states[may_read_inputs]}
        for frame in self.frame.callers():
            frame.handles_plumbing = True
        for tracing in self.tracings:
            tracing.sources |= sources
        return (Tensor(Form.UNKNOWN, sources=sources, certain=certain),)

    def escape(self, node: ast.AST, value: Value) -> None:
        """Hand a value to code that the analysis cannot see."""
        self.frame.escapes[node] = join(self.frame.escapes.get(node, ()), value)
        for atom in leaves(value):
            if isinstance(atom, Fetched) and atom.run and atom.rank != 0:
                atom.run.may_write = True
            elif isinstance(atom, Partial):
                self.escape(node, join(atom.callee, *atom.arguments.values()))
            elif isinstance(atom, (Function, BoundMethod)):
                (atom if isinstance(atom, Function) else atom.function).escapes = True

    def doubt(self, node: ast.AST, reason: str) -> None:
        self.trace.doubts.append((self.site(node), reason))

    @contextmanager
    def inside(self, frame: Frame, scope: Scope) -> Iterator[None]:
        outer = (self.frame, self.scope) if hasattr(self, "frame") else (frame, scope)
        self.frame, self.scope = frame, scope
        try:
            yield
        finally:
            self.frame, self.scope = outer

    @contextmanager
    def looping(self, node: ast.AST) -> Iterator[None]:
        outer = self.loops
        self.loops = (*outer, (self.frame, node))
        yield
        self.loops = outer

    @contextmanager
    def tracing(self, is_dataset: bool) -> Iterator[Tracing]:
        self.tracings.append(Tracing(is_dataset))
        outer, self.controls = self.controls, () if is_dataset else self.controls
        yield self.tracings[-1]
        self.controls = outer
        self.tracings.pop()

    @contextmanager
    def eager_scope(self, is_entered: bool) -> Iterator[None]:
        outer = self.is_in_eager_scope
        self.is_in_eager_scope |= is_entered
        yield
        self.is_in_eager_scope = outer

    @property
    def in_dataset(self) -> bool:
        return any(tracing.is_dataset for tracing in self.tracings)
