"""What the interpreter saw: the typed record from which every later step works."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.values import (
    A,
    Argument,
    Atom,
    DataIterator,
    Dataset,
    Dequeue,
    Function,
    Instance,
    Placeholder,
    Promotion,
    Session,
    Table,
    Value,
)

ANY_ATTRIBUTE = "*"


@dataclass(eq=False, repr=False)
class Frame:
    """One module, class body or function, as reached by one chain of calls.

    Lambdas and comprehensions count as part of the frame that they are written in.
    """

    module: Module
    scope: Scope
    function: Function | None = None
    caller: Frame | None = None
    call: ast.AST | None = None
    is_direct: bool = False
    """`call` is a call of this very function, rather than of something that calls it."""
    closure: Frame | None = None
    receiver: Atom | None = None
    arguments: dict[str, Argument] = field(default_factory=dict)
    returned: Value = ()

    values: dict[ast.AST, Value] = field(default_factory=dict)
    reaching: dict[ast.AST, tuple[Definition, ...]] = field(default_factory=dict)
    """For each name or attribute that is read, the definitions that it may see."""
    definitions: dict[ast.AST, Definition] = field(default_factory=dict)
    statements: dict[ast.stmt, Site] = field(default_factory=dict)
    """When each was first reached."""
    callees: dict[ast.AST, list[Frame]] = field(default_factory=dict)
    allocations: dict[object, object] = field(default_factory=dict)
    captured: dict[ast.AST, None] = field(default_factory=dict)
    """Reads of other frames' variables and of attributes."""
    effects: set[ast.AST] = field(default_factory=set)
    """The calls and stores that must happen exactly as often as they did."""
    needs_static_shapes: set[ast.AST] = field(default_factory=set)
    """The code that would do otherwise if it saw an element's real sizes, and not those that a graph knew."""
    escapes: dict[ast.AST, Value] = field(default_factory=dict)
    """Values that went where the analysis cannot follow."""
    looks: dict[ast.AST, Value] = field(default_factory=dict)
    """The tensors, datasets and iterators that are only printed, or asked for their type or length."""
    handles_plumbing: bool = False
    """It, or a frame below it, makes or uses a session, an iterator, a placeholder or a graph."""
    handles_data: bool = False
    """It, or a frame below it, has to do with datasets, or with plumbing other than the graph's state."""
    variables: dict[tuple[Scope, str], Variable | None] = field(default_factory=dict)
    ops: set[ast.AST] = field(default_factory=set)
    """The nodes that use TensorFlow in whichever mode is on, themselves or through the calls below."""
    builds_ops: bool = False
    """Its own code does so, or is traced."""

    @property
    def body(self) -> list[ast.stmt]:
        return list(getattr(self.scope.node, "body", []))

    def made(self, kind: type[A]) -> Iterator[tuple[ast.Call, A]]:
        """The objects of one kind that its calls made."""
        for key, found in self.allocations.items():
            if isinstance(found, kind) and isinstance(key, tuple) and isinstance(key[0], ast.Call):
                yield key[0], found

    def calls_that_made(self, origin: DataIterator | Dequeue) -> list[ast.Call]:
        """Ask only once the analysis has ended, since the answer is kept."""
        return self._calls_by_atom.get(origin, [])

    @cached_property
    def _calls_by_atom(self) -> dict[Atom, list[ast.Call]]:
        calls: dict[Atom, list[ast.Call]] = {}
        for call, origin in (*self.made(DataIterator), *self.made(Dequeue)):
            calls.setdefault(origin, []).append(call)
        return calls

    def callers(self) -> Iterator[Frame]:
        """This frame, and those above it."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller

    def closures(self) -> Iterator[Frame]:
        """This frame, and those whose variables it can see."""
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.closure

    def below(self) -> Iterator[Frame]:
        yield self
        for frames in self.callees.values():
            for frame in frames:
                yield from frame.below()

    def direct_callees(self, node: ast.AST) -> list[Frame]:
        """The functions that a node calls itself. One that it hands to an op such as `py_func` is not."""
        return [callee for callee in self.callees.get(node, ()) if callee.is_direct]

    def captured_by_callees(self, node: ast.AST) -> Iterator[tuple[Frame, ast.AST]]:
        """The captured reads of all the frames below a node, each with its frame."""
        for callee in self.callees.get(node, ()):
            yield from ((inner, read) for inner in callee.below() for read in inner.captured)

    def call_towards(self, site: Site) -> ast.AST | None:
        """The node of this frame that was being evaluated when `site` was reached."""
        if site.frame is self:
            return site.node
        return next((frame.call for frame in site.frame.callers() if frame.caller is self), None)


Loop = tuple[Frame, ast.AST]


class Site(NamedTuple):
    """A node, and the moment at which it was first reached."""

    frame: Frame
    node: ast.AST
    time: int
    loops: tuple[Loop, ...]
    """The loops that were running, in this frame and those above it."""

    @property
    def is_deferred(self) -> bool:
        """It is in a lambda or a generator expression, which may run at any later time."""
        around = self.frame.module.syntax.ancestors(self.node)
        return any(isinstance(node, (ast.Lambda, ast.GeneratorExp)) for node in around)

    def repeats_within(self, earlier: Site) -> bool:
        """Whether this can be reached many times for each time that `earlier` is."""
        return any(loop not in earlier.loops for loop in self.loops)


class Variable(NamedTuple):
    owner: Frame | Instance
    scope: Scope | None
    name: str

    @property
    def has_one_binding(self) -> bool:
        """Only one place in the code assigns it. That is never known of an attribute."""
        return self.scope is not None and len(self.scope.bindings[self.name]) <= 1


@dataclass(eq=False)
class Definition:
    """A binding of a variable, or a change to the container that it holds."""

    site: Site
    variable: Variable | None
    value: Value = ()


@dataclass(eq=False)
class Start(Atom):
    """An iterator goes to the start of a dataset."""

    site: Site
    iterator: DataIterator
    datasets: tuple[Dataset, ...] = ()


@dataclass(eq=False)
class Run:
    """`Session.run`, `Tensor.eval`, `Operation.run` or `TestCase.evaluate`."""

    site: Site
    fetches: Argument
    feed: Argument | None
    sessions: Value = ()
    starts: dict[DataIterator, Start] = field(default_factory=dict)
    reads: dict[DataIterator, Value] = field(default_factory=dict)
    """The iterators that it takes an element from, each with the starts that may have come last."""
    may_write: bool = False
    """The program may change a fetched array in place."""


@dataclass
class Seeding:
    """A random op, with the graph seeds that were in force for it and those that will be in TF2."""

    site: Site
    op_seed: Argument | None
    graph_seeds: Value
    global_seeds: Value
    in_dataset: bool


@dataclass(eq=False)
class GraphSeed(Atom):
    site: Site


@dataclass(eq=False)
class Storage:
    """A call that saves or loads a dataset."""

    site: Site
    name: str
    arguments: dict[str, Argument]


@dataclass
class Trace:
    frames: list[Frame] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    iterators: list[DataIterator] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    placeholders: list[Placeholder] = field(default_factory=list)
    datasets: list[Dataset] = field(default_factory=list)
    dequeues: list[Dequeue] = field(default_factory=list)
    runner_starts: list[Site] = field(default_factory=list)
    local_initializers: set[Atom] = field(default_factory=set)
    model_calls: list[Site] = field(default_factory=list)
    """Where an unknown object is asked to fit, evaluate or predict."""
    storage: list[Storage] = field(default_factory=list)
    spec_shapes: dict[Atom, Value] = field(default_factory=dict)
    length_questions: list[tuple[Site, Dataset]] = field(default_factory=list)
    misused_windows: dict[Dataset, Site] = field(default_factory=dict)
    """The `window` stages whose structures of datasets are used as one dataset, with the first such use."""
    unpacked_windows: set[Dataset] = field(default_factory=set)
    model_links: dict[tuple[Module, Module], None] = field(default_factory=dict)
    """The caller's and the callee's module, for the calls of model code that were not followed."""
    modules: list[Module] = field(default_factory=list)
    """Those that were loaded."""
    tables: list[Table] = field(default_factory=list)
    seeds: list[GraphSeed] = field(default_factory=list)
    seedings: dict[tuple[Frame, ast.AST], Seeding] = field(default_factory=dict)
    attribute_stores: dict[str, list[tuple[Value, int]]] = field(default_factory=dict)
    """For each attribute name, the objects that it was set on, and when."""
    eager_loops: list[tuple[Site, Dataset]] = field(default_factory=list)
    """Where a dataset is iterated in the TF2 way."""
    variables_read_inputs: bool = False
    """The initial value of some variable takes an element."""
    is_eager: bool = False
    """TF1 code has turned eager mode on."""
    eager_iterators: list[Site] = field(default_factory=list)
    """Where it then makes a one-shot iterator, which is an ordinary Python one."""
    scalar_prints: list[Site] = field(default_factory=list)
    """Where a container of fetched scalars is turned into text."""
    promotions: dict[Promotion, Module] = field(default_factory=dict)
    callback_results: Value = ()
    """What generators and the functions of `py_func` hand to TensorFlow."""
    doubts: list[tuple[Site, str]] = field(default_factory=list)
    """Things that TF1 did and that no eager code does the same way."""
    python_calls: dict[ast.AST, Run] = field(default_factory=dict)
    """Each `py_func`, as a run that fetches its arguments."""
    branch_results: dict[ast.AST, Value] = field(default_factory=dict)
    """What the functions given to each `cond` outside a dataset return."""
    file_writes: list[tuple[Site, Value]] = field(default_factory=list)
    whole: Trace | None = None
    """Set for a part of a trace."""

    @cached_property
    def assignments(self) -> dict[Variable, list[Definition]]:
        """In the whole program."""
        if self.whole:
            return self.whole.assignments
        found: dict[Variable, list[Definition]] = {}
        for definition in (one for frame in self.frames for one in frame.definitions.values()):
            if definition.variable:
                found.setdefault(definition.variable, []).append(definition)
        return found

    def writes_files_after(self, site: Site) -> bool:
        return any(write.time > site.time for write, _ in self.file_writes)

    def within(self, modules: Collection[Module]) -> Trace:
        """What happened in some of the modules."""

        def inside(site: Site) -> bool:
            return site.frame.module in modules

        return replace(
            self,
            whole=self.whole or self,
            frames=[frame for frame in self.frames if frame.module in modules],
            modules=[module for module in self.modules if module in modules],
            runs=[one for one in self.runs if inside(one.site)],
            iterators=[one for one in self.iterators if inside(one.site)],
            sessions=[one for one in self.sessions if inside(one.site)],
            placeholders=[one for one in self.placeholders if inside(one.site)],
            datasets=[one for one in self.datasets if inside(one.site)],
            dequeues=[one for one in self.dequeues if inside(one.site)],
            tables=[one for one in self.tables if inside(one.site)],
            seeds=[one for one in self.seeds if inside(one.site)],
            storage=[one for one in self.storage if inside(one.site)],
            seedings={key: one for key, one in self.seedings.items() if inside(one.site)},
            model_calls=list(filter(inside, self.model_calls)),
            runner_starts=list(filter(inside, self.runner_starts)),
            eager_iterators=list(filter(inside, self.eager_iterators)),
            eager_loops=[one for one in self.eager_loops if inside(one[0])],
            length_questions=[one for one in self.length_questions if inside(one[0])],
            misused_windows={stage: site for stage, site in self.misused_windows.items() if inside(site)},
            doubts=[one for one in self.doubts if inside(one[0])],
        )
