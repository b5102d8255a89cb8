"""The computation of a flow: steps, the wires between them, and the uses that need them."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.scopes import Scope, position
from migrate_tfdata.analysis.values import Placeholder, Risk, Value
from migrate_tfdata.flow.graph.places import Home, Route

if TYPE_CHECKING:
    from migrate_tfdata.flow.graph.streams import Crossing, Reading


@dataclass(eq=False)
class Wire:
    """A value that exists only while an element is worked on. Most are the author's variables."""

    name: str
    scope: Scope | None = None
    """Set if it is a variable of this scope, and not an attribute or a part of an expression."""


@dataclass(eq=False)
class Take:
    """A step that takes the next element of a stream, as `get_next` and a queue's ops did."""

    node: ast.AST
    scope: Scope
    outputs: list[Wire]
    """With several, the element is unpacked."""
    element: Value = ()
    is_list: bool = False
    """The code expects a list, where a dataset yields a tuple."""
    reading: Reading | None = None
    """Its stream as seen from where it stands, for code there that asks for its shapes."""
    spelled: list[ast.AST] = field(default_factory=list)
    """The parameters or the targets that it fills."""
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)


@dataclass(eq=False)
class Copy:
    """A step in the place of a take whose element another take has got already."""

    take: Take
    element: Wire

    @property
    def node(self) -> ast.AST:
        return self.take.node

    @property
    def inputs(self) -> dict[int, Wire]:
        return {0: self.element}

    @property
    def outputs(self) -> list[Wire]:
        return self.take.outputs


@dataclass(eq=False)
class Feed:
    """A step that stands for a placeholder. Each run gives it a value."""

    node: ast.AST
    outputs: list[Wire]
    placeholder: Placeholder | None
    """None for a tensor that stays in a model's graph. The node then reads that tensor."""
    checks_shape: bool = False
    """The program catches the error that a value of the wrong shape raised."""
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)


@dataclass(eq=False)
class Op:
    """A step of graph-building code: a statement, a pair of `a, b = x, y`, or an `if` or a loop of such."""

    node: ast.AST
    scope: Scope
    target: ast.expr | None = None
    """Set if the node is only a value, and not a whole statement."""
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)
    """The wire that each of its reads gets."""
    targets: dict[ast.AST, Wire] = field(default_factory=dict)
    """The wire that each of its bindings sets."""
    changed: list[Wire] = field(default_factory=list)
    """The containers and tensors that it changes in place."""
    optional: list[Wire] = field(default_factory=list)
    """The targets that some of its branches leave unset."""
    omitted: set[ast.AST] = field(default_factory=set)
    """The plumbing inside it, and the plain statements of an `if` that stay where they are."""
    is_wiring: bool = False
    """It only names, packs or unpacks values, so it may be repeated anywhere."""
    risks: frozenset[Risk] = frozenset()
    """Those of all the ops in it, also of those whose results go nowhere."""

    @property
    def outputs(self) -> list[Wire]:
        return list(dict.fromkeys([*self.targets.values(), *self.changed]))


@dataclass(eq=False)
class Call:
    """A step that calls the function which some ops have become."""

    node: ast.AST
    function: Function
    arguments: list[Wire]
    outputs: list[Wire]
    spelled: list[ast.AST] = field(default_factory=list)
    """For a function that arrives, the parameters or the targets that its results fill."""

    @property
    def inputs(self) -> dict[int, Wire]:
        return dict(enumerate(self.arguments))


Step = Take | Copy | Feed | Op | Call


@dataclass(eq=False)
class Use:
    """Values that a run, a crossing, a pack or a function needs, with the steps that make them, in order."""

    node: ast.AST
    scope: Scope
    results: list[ast.expr | Wire]
    steps: list[Step] = field(default_factory=list)
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)
    """The parts of the results that the steps make."""
    omitted: set[ast.AST] = field(default_factory=set)
    """The plumbing among the results."""
    readings: dict[Take, Reading] = field(default_factory=dict)
    """The stream that each of its takes reads."""
    routes: dict[Scope, Route | None] = field(default_factory=dict)
    """To each function in which its ops stand. None if that is out of reach."""
    risks: frozenset[Risk] = frozenset()
    """The ops that it has to execute, of those that can fail or that have effects."""
    has_whole_batches: bool = False
    """Its datasets drop a short last batch."""
    imports: dict[ast.alias, Wire] = field(default_factory=dict)
    """The imported names through which its wires run."""
    place: ast.AST | None = None
    """Set where the function that it becomes stands after this op, and not at the use itself."""
    is_whole: bool = False
    """Its results are one element, or that element's parts in order."""
    is_traced: bool = False
    """It becomes a function, and reads a Python value that may change. Tracing binds that, as TF1 did."""

    @property
    def takes(self) -> list[Take]:
        return [step for step in self.steps if isinstance(step, Take)]

    def needless(self, risks: frozenset[Risk]) -> list[ast.AST]:
        """Those of some risky ops that it must not execute, in the order of the text."""
        needless = risks - self.risks
        if self.has_whole_batches:
            needless = frozenset(risk for risk in needless if not risk.needs_whole_batches)
        return sorted((risk.node for risk in needless), key=position)

    @property
    def feeds(self) -> list[Feed]:
        return [step for step in self.steps if isinstance(step, Feed)]


@dataclass(eq=False)
class Function:
    """Code that has become a function of its elements and feeds, in the place where its author put it."""

    home: Home
    node: ast.AST
    """It is defined beside the statement that holds this."""
    parameters: list[Wire]
    use: Use
    is_stored: bool = False
    """It outlives the call that defines it, as an attribute or as a global."""
    arguments: dict[Wire, ast.AST] = field(default_factory=dict)
    """For each parameter, a place where the function's own code reads it."""
    entries: dict[Wire, list[str]] = field(default_factory=dict)
    """The dicts of which it returns only these entries."""
    sent_by: Crossing | None = None
    """Set if it stands for a function that arrives from elsewhere."""
