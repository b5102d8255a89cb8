"""The data of a flow: its streams, and how they cross from one function to another."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from enum import Enum, auto

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.values import Dequeue, Queue, Value
from migrate_tfdata.flow.graph.places import Home, Route
from migrate_tfdata.flow.graph.steps import Feed, Function, Use
from migrate_tfdata.rules.queues.filled import Filling


class Arrival(Enum):
    """How a stream comes to be in a function."""

    MADE = auto()
    """The function makes the iterator, or takes from the queue."""
    GIVEN = auto()
    """A parameter brings it."""
    RETURNED = auto()
    """A call returns it."""
    MERGED = auto()
    """Each branch of an `if` has its own."""


@dataclass(eq=False)
class Stream:
    """A dataset as one function holds it, in the place of an iterator or of an op that takes from a queue."""

    home: Home
    arrival: Arrival
    node: ast.AST
    """The call that makes or returns it, the parameter that brings it, or the `if`."""
    datasets: dict[ast.Call, Pipeline] = field(default_factory=dict)
    """For a stream that is made here, each call that makes it. `from_structure` has none."""
    before: list[Stream] = field(default_factory=list)
    """For a stream that arrives, those that are sent."""
    is_running: bool = False
    """It arrives as an iterator in the middle of a pass, and not as a dataset."""
    mapped_by: Crossing | None = None
    """The crossing that last changed its elements."""
    is_built: bool = False
    """Each pass builds its dataset anew, so a function stands in the dataset's place."""
    element: Value = ()
    is_batched: bool = False
    structure: Pipeline | None = None
    """For `from_structure`, the dataset whose types and shapes it was given."""
    variable: ast.expr | None = None
    """The author's variable for its dataset, where that can serve."""
    is_stored: bool = False
    """Its variables outlive the call that makes them, as attributes or as globals."""
    is_read_elsewhere: bool = False
    """Code in another scope names its dataset."""
    shares_cursor: bool = False
    """One function starts a pass and another reads it, so the iterator lives in the stream's home."""
    cursor_scope: Scope | None = None
    """Set where the iterator lives in the one scope that starts it, since all its readers can see that."""

    @property
    def is_queue(self) -> bool:
        return any(one.queue for one in self.datasets.values()) or any(one.is_queue for one in self.before)

    @property
    def has_dataset(self) -> bool:
        return not self.is_running and (bool(self.datasets) or any(one.has_dataset for one in self.before))


@dataclass(eq=False)
class Pipeline:
    """The source of a stream: the dataset that a call made an iterator of, or the queue that becomes one."""

    dataset: ast.expr | None = None
    builder: Function | None = None
    """Set if the dataset is fed, or has to be built anew for each pass."""
    queue: Queue | Dequeue | None = None
    packs: dict[ast.AST, Pack] = field(default_factory=dict)
    """For a batching op, the examples that each of its threads was given."""
    has_keys: bool = True
    """For a reader, whether the records' keys are wanted."""
    readers: str | None = None
    """For a reader, how many files its threads read side by side."""
    fillings: list[Filling] = field(default_factory=list)
    """For a queue that the program fills, what it puts in."""

    @property
    def feeds(self) -> tuple[Feed, ...] | None:
        """What the function that builds it has to be given. None if there is no such function."""
        return tuple(self.builder.use.feeds) if self.builder else None


@dataclass(frozen=True)
class Reading:
    """A stream, as seen from a place that reads or starts it."""

    stream: Stream
    route: Route


class Form(Enum):
    """The way in which the values of a use travel with their stream."""

    SAME = auto()
    """The values are the element itself, or its parts in order."""
    MAPPED = auto()
    """A `map` over the stream yields them."""
    FUNCTION = auto()
    """The streams cross as they are, and beside them a function that makes the values."""


@dataclass(eq=False)
class Crossing:
    """Values that are made of the same elements and feeds, and that cross one boundary."""

    slots: list[int]
    form: Form
    senders: dict[ast.AST, Use]
    """The use of those values at each place that sends them."""
    received: dict[ast.AST, Function] = field(default_factory=dict)
    """For `Form.FUNCTION`, the function at each place that receives it."""
    carriers: list[Handover | None] = field(default_factory=list)
    """The handover for each take of those uses. A take from a string handle has none."""


@dataclass(eq=False)
class Handover:
    """One stream that crosses a boundary."""

    slot: int
    senders: dict[ast.AST, Reading]
    received: dict[ast.AST, Stream] = field(default_factory=dict)
    crossing: Crossing | None = None
    """The one that maps it on its way."""
    is_running: bool = False
    """It crosses as an iterator in the middle of a pass, and not as a dataset."""


@dataclass(eq=False)
class Boundary:
    """The parameters of a function, its result, or the end of an `if`. A slot is one place in it."""

    arrival: Arrival
    scope: Scope
    senders: dict[ast.AST, list[ast.AST | None]]
    """What fills the slots at each call, `return` or end of a branch."""
    receivers: dict[ast.AST, list[ast.AST]]
    """What the slots fill, in the function itself, at each call of it, or after the `if`."""
    dropped: set[int] = field(default_factory=set)
    """The slots that held graph values."""
    crossings: list[Crossing] = field(default_factory=list)
    handovers: list[Handover] = field(default_factory=list)


@dataclass(eq=False)
class Pack:
    """The dataset of the values that a batching op, a Keras model or an Estimator was given."""

    use: Use
    form: Form
    unwraps: bool = False
    """It is given a list of one tensor, and stands for that tensor."""
    block: int = 0
    """If not 0, the ops are given this many records at once."""
