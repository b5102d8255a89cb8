"""Abstract values. An expression's `Value` lists the atoms that it may be.

An atom that compares by identity stands for all the objects made at one place in one frame.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from migrate_tfdata.analysis.focus import Routine
    from migrate_tfdata.analysis.modules import Module
    from migrate_tfdata.analysis.scopes import Scope
    from migrate_tfdata.analysis.trace import Frame, Run, Site


class Atom:
    __slots__ = ()


Value = tuple[Atom, ...]
A = TypeVar("A", bound=Atom)
T = TypeVar("T")


class Argument(NamedTuple):
    value: Value
    node: ast.expr | None = None


@dataclass
class Arguments:
    positional: list[Argument] = field(default_factory=list)
    keywords: dict[str, Argument] = field(default_factory=dict)
    spread: Value = ()
    """What `*args` and `**kwargs` of unknown length may hold."""

    @classmethod
    def of(cls, *values: Value) -> Arguments:
        return cls([Argument(value) for value in values])

    def named(self, names: Iterable[str]) -> dict[str, Argument]:
        return {**dict(zip(names, self.positional, strict=False)), **self.keywords}

    def values(self) -> list[Value]:
        given = [argument.value for argument in (*self.positional, *self.keywords.values())]
        return [*given, self.spread] if self.spread else given

    def first(self) -> Value:
        return next(iter(self.values()), ())


# Python's values.


@dataclass(eq=False)
class Opaque(Atom):
    """An object that we know nothing about, except perhaps which function made it."""

    origin: str = ""
    dtype: str | None = None
    changed_at: int = 0
    node: ast.AST | None = None
    """The expression that made it."""
    relatives: list[Opaque] = field(default_factory=list, repr=False, kw_only=True)
    """A whole object and what stands for its parts, if they are told apart. They change together."""
    filled: Container | None = field(default=None, repr=False, kw_only=True)
    """What stands for it once the program has stored something of TensorFlow's in it."""


UNKNOWN: Value = (Opaque(),)


@dataclass(frozen=True)
class Const(Atom):
    value: object


NONE: Value = (Const(None),)
NUMBER: Value = (Opaque("number"),)
TEXT: Value = (Opaque("text"),)


@dataclass(frozen=True)
class External(Atom):
    dotted: str


@dataclass(frozen=True)
class Model(Atom):
    """Something in a shimmed module that is not followed. What a call of it gives belongs to the graph."""

    module: Module


@dataclass(frozen=True)
class Deferred(Atom):
    """A function of a module that is loaded only if a call of the function has to be followed."""

    place: tuple[str, ...]
    name: str


@dataclass(frozen=True)
class ProjectModule(Atom):
    place: tuple[str, ...]


@dataclass(eq=False)
class Function(Atom):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    closure: Frame
    scope: Scope
    routine: Routine
    defaults: dict[str, Value] = field(default_factory=dict)
    decorators: frozenset[str] = frozenset()
    frames: list[Frame] = field(default_factory=list)
    was_called: bool = False
    is_cut_short: bool = False
    """Some of its calls were not followed."""
    escapes: bool = False
    """Code that we cannot see may call it."""

    @property
    def name(self) -> str:
        """Empty for a lambda."""
        return "" if isinstance(self.node, ast.Lambda) else self.node.name


@dataclass(eq=False)
class Partial(Atom):
    callee: Value
    arguments: Arguments


@dataclass(frozen=True)
class BoundMethod(Atom):
    function: Function
    receiver: Atom


@dataclass(frozen=True)
class Method(Atom):
    """A method that the project does not define."""

    receiver: Atom
    name: str


@dataclass(eq=False)
class Class(Atom):
    frame: Frame | None
    bases: Value = ()
    fields: tuple[str, ...] | None = None
    """Set for a named tuple."""
    instances: list[Instance] = field(default_factory=list)

    def lineage(self) -> list[Class]:
        inherited = (ancestor for base in atoms(self.bases, Class) for ancestor in base.lineage())
        return list(dict.fromkeys([self, *inherited]))


@dataclass(eq=False)
class Instance(Atom):
    cls: Class
    holds_more: bool = False
    """Whether an attribute has been set to something other than a plain value."""
    is_dict: bool = False
    """It stands for a dict with fixed keys, which are its attributes."""


@dataclass(frozen=True)
class Super(Atom):
    instance: Instance
    after: Class


@dataclass(eq=False)
class Container(Atom):
    """`items` are under known keys or indexes, and `rest` anywhere. Nothing is ever taken out.

    So a dict has each key that it may have at any time.
    """

    kind: str
    items: dict[Atom, Value] = field(default_factory=dict)
    rest: Value = ()
    keys: Value = ()
    cls: Class | None = None
    site: Site | None = None
    changed_at: int = 0
    optional: set[Atom] = field(default_factory=set)
    """The keys that it may lack at some time."""

    def members(self) -> Value:
        return join(*self.items.values(), self.rest)


# TensorFlow's values.


class Form(Enum):
    DENSE = auto()
    SPARSE = auto()
    RAGGED = auto()
    UNKNOWN = auto()
    """Any tensor, or any structure of them."""


SOME_AXES = -1
"""A rank that is known only not to be 0."""


@dataclass(eq=False)
class Source(Atom):
    """Something that has a value only while a session runs."""

    site: Site


@dataclass(eq=False)
class Pull(Source):
    iterator: DataIterator
    element: Value = ()


@dataclass(eq=False)
class Placeholder(Source):
    arguments: dict[str, Argument]


@dataclass(eq=False)
class Effect(Source):
    """An op that draws random numbers or acts on the world, or a dataset that must be built anew."""

    name: str


@dataclass(eq=False)
class GraphState(Source):
    """Variables, queues, collections and whatever else has no eager form."""

    may_read_inputs: bool = field(default=False, kw_only=True)
    """It may depend on any take of the program, without showing which."""


@dataclass(eq=False)
class Queue(Atom):
    """An input producer, or a reader."""

    site: Site
    name: str
    arguments: dict[str, Argument]


@dataclass(eq=False)
class Dequeue(GraphState):
    """An op that takes elements from a queue: a read, a slice producer or a batching op."""

    name: str
    arguments: dict[str, Argument]
    owners: Value = ()
    result: Value = ()


Sources = frozenset[Source]


class Risk(NamedTuple):
    node: ast.AST
    needs_whole_batches: bool = False
    """It fails only on a last batch that is short."""
    is_only_a_draw: bool = False
    """It cannot fail, but it moves a seeded op's stream on."""


@dataclass(frozen=True)
class Tensor(Atom):
    form: Form = Form.DENSE
    dtype: str | None = None
    rank: int | None = None
    sources: Sources = frozenset()
    certain: Sources = frozenset()
    """The sources that it depends on whichever way the program went."""
    origin: Source | None = None
    """Set while it is still a placeholder, or part of an element, with no op applied."""
    part: int | None = None
    """Tells apart the tensors of one element."""
    is_feature: bool = False
    """It only describes what parsing will give."""
    risks: frozenset[Risk] = frozenset()
    """The ops behind it that can fail or that have effects. A run executed only those that it needed."""
    certain_risks: frozenset[Risk] = frozenset()
    """Those that it needs whichever way the program went."""
    has_unknown_size: bool = False
    """The graph surely does not know its whole shape."""


@dataclass(frozen=True)
class Static(Atom):
    """What a tensor tells without being run."""

    kind: str
    """A `shape`, a `dimension` of one, the `size` that is a dimension's value, or any `other` thing."""
    of_tensor: bool = True


@dataclass(eq=False)
class Dataset(Atom):
    """One stage of a pipeline."""

    site: Site
    op: str
    arguments: dict[str, Argument] = field(default_factory=dict)
    inputs: tuple[Dataset, ...] = ()
    joined: tuple[Dataset, ...] = ()
    """The inputs that are read side by side or one after another, as by `zip`, with any repetitions."""
    element: Value = ()
    sources: Sources = frozenset()
    is_random: bool = False
    draws_with_op_seed: bool = False
    """Its function has a seeded random op."""
    callbacks: list[Frame] = field(default_factory=list)
    """The calls of the Python functions that run while it is iterated."""
    calls_python: bool = False
    is_nested: bool = False
    """Built inside the function of another stage."""

    def upstream(self) -> list[Dataset]:
        """This stage and all before it."""
        stages = [self]
        for stage in stages:
            stages += [before for before in stage.inputs if before not in stages]
        return stages


@dataclass(eq=False)
class Transformation(Atom):
    """A function for `Dataset.apply`."""

    op: str
    arguments: dict[str, Argument]


class IteratorKind(Enum):
    ONE_SHOT = auto()
    INITIALIZABLE = auto()
    FROM_STRUCTURE = auto()
    FROM_HANDLE = auto()

    @property
    def is_structure_only(self) -> bool:
        return self in (IteratorKind.FROM_STRUCTURE, IteratorKind.FROM_HANDLE)


@dataclass(eq=False)
class DataIterator(Atom):
    site: Site
    kind: IteratorKind
    datasets: tuple[Dataset, ...] = ()
    element: Value = ()
    handle: Placeholder | None = None
    is_traced: bool = False
    """It is made in a function that TensorFlow turns into a graph, such as a branch of `cond`."""


@dataclass(eq=False)
class Initializer(Atom):
    iterator: DataIterator
    datasets: tuple[Dataset, ...] = ()
    """Only for `make_initializer`."""
    site: Site | None = None


@dataclass(frozen=True)
class Handle(Atom):
    iterator: DataIterator


@dataclass(eq=False)
class Session(Atom):
    site: Site
    kind: str
    graph: Value = ()


@dataclass(eq=False)
class Plumbing(Atom):
    """A graph, an option, or an op that is not needed without a session."""

    kind: str
    of: Value = ()


@dataclass(eq=False)
class Table(Atom):
    site: Site
    arguments: Arguments


# NumPy's values, with the types that NumPy 1 gave them.

WIDE = "wide"
"""A dtype that is known only not to be an integer of 8 or 16 bits, as with all that a model computes."""


class Promotion(NamedTuple):
    """An operation whose result NumPy 1 and NumPy 2 may give different types, because of one operand."""

    operation: ast.AST
    operand: ast.expr
    partner: ast.expr | None
    """The other operand. A `sum` has none."""
    is_beside_array: bool = False
    """NumPy 1 ignored this scalar's type beside an array. Otherwise it widened it beside a Python number."""


Promotions = frozenset[Promotion]


@dataclass(frozen=True)
class Fetched(Atom):
    """A NumPy value that came out of a session. `run` is set while it may share the fetched memory."""

    run: Run | None
    dtype: str | None = None
    rank: int | None = None
    promotions: Promotions = frozenset()
    """Those that it was computed by."""
    is_guessed: bool = False
    """Its type is only the likely one, and it may even be a Python value."""


@dataclass(eq=False)
class Array(Opaque):
    """Any other NumPy array or scalar, with the fields of `Fetched`."""

    rank: int | None = None
    promotions: Promotions = frozenset()
    is_guessed: bool = False
    views: list[Array] = field(default_factory=list, repr=False)
    """All that may share its memory, itself included."""


NumPyValue = Fetched | Array


_MOST_CONSTANTS = 12
_NO_SOURCES: Sources = frozenset()


def join(*values: Value) -> Value:
    """The order is that of first appearance, so that the tool's output never depends on hashing."""
    if len(values) < 3:
        # Most joins are of these kinds, and this is the interpreter's commonest call.
        first, second = (*values, (), ())[:2]
        if not second or first is second or first == second:
            return first
        if not first:
            return second
    joined = tuple(dict.fromkeys(chain.from_iterable(values)))
    if len(joined) > _MOST_CONSTANTS and len(atoms(joined, Const)) > _MOST_CONSTANTS:
        return join(tuple(atom for atom in joined if not isinstance(atom, Const)), UNKNOWN)
    return joined


def atoms(value: Iterable[Atom], kind: type[A]) -> list[A]:
    return [atom for atom in value if isinstance(atom, kind)]


def numpy_values(value: Iterable[Atom]) -> list[NumPyValue]:
    return [atom for atom in value if isinstance(atom, (Fetched, Array))]


def is_python_number(atom: Atom) -> bool:
    return atom in NUMBER or (isinstance(atom, Const) and isinstance(atom.value, (int, float)))


def only(value: Value, kind: type[A]) -> A | None:
    return value[0] if len(value) == 1 and isinstance(value[0], kind) else None


def leaves(value: Value, with_keys: bool = False) -> Iterator[Atom]:
    """The atoms of a value and of the containers in it, without the containers."""
    if Container not in map(type, value):
        return iter(value)
    return _leaves(value, with_keys)


def _leaves(value: Value, with_keys: bool) -> Iterator[Atom]:
    pending, seen = list(reversed(value)), set()
    while pending:
        atom = pending.pop()
        if not isinstance(atom, Container):
            yield atom
        elif atom not in seen:
            seen.add(atom)
            pending += reversed([*chain.from_iterable(atom.items.values()), *atom.rest])
            if with_keys:
                pending += [*atom.keys, *atom.items]


def is_tensorflow_object(atom: Atom) -> bool:
    return isinstance(
        atom, (Tensor, Dataset, Table, Queue, DataIterator, Initializer, Handle, Session, Plumbing)
    )


def built_in(value: Value) -> list[Tensor | Dataset | Table]:
    """The objects that belong either to a graph or to eager mode, depending on where they were built."""
    found = (atom for atom in leaves(value) if isinstance(atom, (Tensor, Dataset, Table)))
    return [atom for atom in found if not (isinstance(atom, Tensor) and atom.is_feature)]


def sources_of(value: Value) -> Sources:
    found = [atom.sources for atom in leaves(value) if isinstance(atom, (Tensor, Dataset))]
    return found[0] if len(found) == 1 else _NO_SOURCES.union(*found)


def risks_of(value: Value) -> frozenset[Risk]:
    return frozenset[Risk]().union(*(atom.risks for atom in leaves(value) if isinstance(atom, Tensor)))


def is_take(source: Source) -> bool:
    """Whether running it consumes an element of the input, or may."""
    return isinstance(source, (Pull, Dequeue)) or (isinstance(source, GraphState) and source.may_read_inputs)


def certain_sources(value: Value) -> Sources:
    """The sources that every alternative depends on."""

    def of_atom(atom: Atom) -> Sources:
        if isinstance(atom, Tensor):
            return atom.certain
        return atom.sources if isinstance(atom, Dataset) else _NO_SOURCES

    return _common_to(value, of_atom, {})


def certain_risks(value: Value) -> frozenset[Risk]:
    """The risky ops that every alternative needs."""
    return _common_to(value, lambda atom: atom.certain_risks if isinstance(atom, Tensor) else frozenset(), {})


def _common_to(
    value: Value, of_atom: Callable[[Atom], frozenset[T]], known: dict[Container, frozenset[T]]
) -> frozenset[T]:
    """Containers may hold each other, so each is read once."""
    alternatives = []
    for atom in value:
        if isinstance(atom, Container) and atom not in known:
            known[atom] = frozenset()
            parts = [_common_to(part, of_atom, known) for part in _certain_parts(atom)]
            known[atom] = known[atom].union(*parts)
        alternatives.append(known[atom] if isinstance(atom, Container) else of_atom(atom))
    return frozenset.intersection(*alternatives) if alternatives else frozenset()


def _certain_parts(container: Container) -> list[Value]:
    """A container with no fixed items is taken to hold at least one of the others."""
    fixed = [item for key, item in container.items.items() if key not in container.optional]
    return fixed or [container.members()]


def exact_items(value: Value) -> list[Value] | None:
    """The items of a sequence whose length is known."""
    sequence = only(value, Container)
    if sequence is None or sequence.rest or sequence.kind not in ("tuple", "list") or sequence.changed_at:
        return None
    return list(sequence.items.values())


def in_order(sources: Iterable[Source], kind: type[A]) -> list[A]:
    return atoms(sorted(sources, key=lambda source: source.site.time), kind)
