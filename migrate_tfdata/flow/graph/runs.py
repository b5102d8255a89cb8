"""What sessions did with a flow: runs, the starts of passes, and the loops that read those."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from enum import Enum, auto

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.flow.graph.steps import Feed, Use
from migrate_tfdata.flow.graph.streams import Pack, Reading


@dataclass(frozen=True)
class Fed:
    """The value that a run gives a placeholder. Without a node, that is its default."""

    node: ast.expr | None
    key: str | None = None
    """Set if the node is a whole dict, whose keys have become names."""


@dataclass
class Start:
    """The place at which a pass over a stream begins."""

    node: ast.AST = field(compare=False)
    """The run of an initializer, a session, or the stream's own node."""
    reading: Reading
    dataset: ast.expr | None = None
    """Set where an initializer that has become its dataset says which one."""
    builder: tuple[Feed, ...] | None = None
    """The parameters of the function that builds the dataset, if there is one."""
    is_after: bool = field(default=False, compare=False)
    """The pass begins after the statement that holds the node, and not in front of it."""
    readers: set[ast.AST] = field(default_factory=set, compare=False)
    """The runs that read its passes."""
    is_folded: bool = field(default=False, compare=False)
    """A loop runs over the dataset itself."""


@dataclass(eq=False)
class Run:
    """A `Session.run` or an `eval` that leaves the graph. It fetches tensors or starts passes."""

    node: ast.Call
    scope: Scope
    use: Use | None = None
    """None if it fetches no tensors."""
    fed: dict[Feed, Fed] = field(default_factory=dict)
    starts: list[Start] = field(default_factory=list)
    is_endless: bool = False
    """Its data never ends."""
    end_is_caught: bool = False
    """Something may catch the error that ends its data."""
    is_idle: bool = False
    """It only did what no longer needs doing, or started passes."""
    may_write: bool = False
    """The program may change what it fetched in place."""
    peeks: dict[Reading, Start] = field(default_factory=dict)
    """The passes of which it takes the first element, and which nothing else reads."""
    loop: Loop | None = None

    @property
    def takes(self) -> bool:
        return bool(self.use and self.use.takes)


@dataclass(eq=False)
class ModelRun:
    """A run of a graph that stays. It becomes a call of a step, or of the model's `run`."""

    node: ast.Call
    scope: Scope
    session: ast.expr | None
    fetches: ast.expr
    feed: ast.expr | None
    is_plain: bool = True
    """It is given no options."""
    spelled_session: str = ""
    """For `tensor.eval()`, the session that it ran in."""
    handle: ast.expr | None = None
    """The key under which it was fed a string handle."""
    takes: bool = False
    readings: list[Reading] = field(default_factory=list)
    """Empty where the step finds its own streams."""
    step_at: ast.stmt | None = None
    """The step is made in front of this statement. None if the fetches or the feeds vary."""
    is_worth_a_step: bool = False
    """It is seen to take an element, to be fed or to train."""
    calls_next: bool = False
    """Its handler catches `StopIteration` now."""
    has_other_end: bool = False
    """Something that stays in the graph may run out of data too."""
    is_endless: bool = False
    end_is_caught: bool = False
    loop: Loop | None = None


@dataclass(eq=False)
class KerasCall:
    """A `fit`, `evaluate` or `predict` that gets datasets in place of tensors."""

    node: ast.Call
    arguments: dict[ast.AST, Pack] = field(default_factory=dict)
    """The dataset that replaces each of these arguments."""
    dropped: list[ast.AST] = field(default_factory=list)
    """The arguments that have become parts of the first dataset."""
    wired: list[ast.keyword] = field(default_factory=list)
    """The `tensor` of the model's input, and its `target_tensors`, if the call was given no data."""
    data: Pack | None = None
    """The dataset of the wired tensors."""


class Ending(Enum):
    """What followed when a loop met the end of its data."""

    NEVER = auto()
    """The data is endless."""
    ERROR = auto()
    """The error left the loop, and nothing beside the loop caught it."""
    HANDLED = auto()
    """Its guard caught the error."""
    NEXT_EPOCH = auto()
    """A handler inside the loop let it go on."""


@dataclass(eq=False)
class Loop:
    """A loop that takes one element at the start of each turn, and becomes a `for` loop."""

    node: ast.For | ast.While
    ending: Ending
    guard: ast.Try | ast.With | None = None
    """The `try` or the session that caught the end of the data."""
    handler: ast.ExceptHandler | None = None
    catches_more: bool = False
    """The handler catches other errors too."""
    condition: list[ast.expr] = field(default_factory=list)
    """The parts of a `while` loop's test that stay."""
    holds_at_first: bool = False
    """The condition is sure to hold in the first turn."""
    repeated: list[ast.stmt] = field(default_factory=list)
    """What stood before the take, and so also ran in the turn that found no element."""
    can_break: bool = False
    has_counter: bool = False
    """Something reads the variable of the `for` loop."""
    can_take: bool = False
    """Its count is never negative, so `take` can stand for `range`."""
    starts: list[Start] = field(default_factory=list)
    """The passes that only it reads, and that it therefore starts itself."""
    flag: ast.stmt | None = None
    """The statement by which the handler ended the loop, in place of a `break`."""
