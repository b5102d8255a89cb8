"""The nodes of a flow graph. Each points at an expression of the original program.

A **stream** is a dataset as one function holds it. A **take** takes its next element, a **feed** stands for a
placeholder, and an **op** computes from those. A **wire** carries a value from one such **step** to another.

A **use** needs some values, and lists the steps that make them. Three things use values. A **run** hands them
to Python. A **crossing** sends them to another function. A **pack** makes a dataset of them, for a batching
op or for Keras. A **start** begins a pass over a stream, and a **loop** reads a pass to its end.

A function has one text however often it is called, so one node stands for all the calls that reach it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from migrate_tfdata.analysis.scopes import Scope, position
from migrate_tfdata.analysis.values import Dequeue, Placeholder, Queue, Risk, Value


@dataclass(eq=False)
class Wire:
    """A value that exists only while an element is worked on. Most are the author's variables."""

    name: str
    scope: Scope | None = None
    """Set if it is a variable of this scope, and not an attribute or a part of an expression."""


@dataclass(frozen=True)
class Route:
    """How one function reaches the new variables of another."""

    prefix: str = ""
    """An object or a module, with its dot."""
    is_stored: bool = False
    """They have to outlive the call that makes them, as attributes or as globals."""
    imports: tuple[ast.ImportFrom, ...] = ()
    """The statements that have to import them."""
    record: str = ""
    """The dict in which they travel."""


@dataclass(eq=False)
class Home:
    """A function or a module in which new variables are made."""

    scope: Scope
    holder: str | None = None
    """Its spelling of the object on which it kept its tensors."""
    outer: Scope | None = None
    """The scope in which it kept them through `global` or `nonlocal`."""
    record: ast.Dict | None = None
    """The dict in which it returned them."""


class Arrival(Enum):
    MADE = auto()
    GIVEN = auto()
    RETURNED = auto()
    MERGED = auto()
    """Each branch of an `if` has its own."""


@dataclass(eq=False)
class Stream:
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
    """The dataset that a call turned into an iterator, or that stands for a queue."""

    dataset: ast.expr | None = None
    builder: Function | None = None
    queue: Queue | Dequeue | None = None
    packs: dict[ast.AST, Pack] = field(default_factory=dict)
    """For a batching op, the examples that each of its threads was given."""
    has_keys: bool = True
    """For a reader, whether the records' keys are wanted."""
    readers: str | None = None
    """For a reader, how many files its threads read side by side."""


@dataclass(frozen=True)
class Reading:
    """A stream, as seen from a place that reads or starts it."""

    stream: Stream
    route: Route


@dataclass(eq=False)
class Take:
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
class Feed:
    node: ast.AST
    outputs: list[Wire]
    placeholder: Placeholder | None
    """None for a tensor that stays in a model's graph. The node then reads that tensor."""
    checks_shape: bool = False
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)


@dataclass(eq=False)
class Op:
    """Graph-building code: a statement, one pair of `a, b = x, y`, or an `if` or a loop round such code."""

    node: ast.AST
    scope: Scope
    target: ast.expr | None = None
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)
    targets: dict[ast.AST, Wire] = field(default_factory=dict)
    changed: list[Wire] = field(default_factory=list)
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
    """A call of the function that some ops have become."""

    node: ast.AST
    function: Function
    arguments: list[Wire]
    outputs: list[Wire]
    spelled: list[ast.AST] = field(default_factory=list)
    """For a function that arrives, the parameters or the targets that its results fill."""

    @property
    def inputs(self) -> dict[int, Wire]:
        return dict(enumerate(self.arguments))


@dataclass(eq=False)
class Copy:
    """It stands for a take whose element another take has got already."""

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


Step = Take | Copy | Feed | Op | Call


@dataclass(eq=False)
class Use:
    node: ast.AST
    scope: Scope
    results: list[ast.expr | Wire]
    steps: list[Step] = field(default_factory=list)
    inputs: dict[ast.AST, Wire] = field(default_factory=dict)
    """The parts of the results that the steps make."""
    omitted: set[ast.AST] = field(default_factory=set)
    readings: dict[Take, Reading] = field(default_factory=dict)
    routes: dict[Scope, Route | None] = field(default_factory=dict)
    """To the functions in which its ops stand."""
    risks: frozenset[Risk] = frozenset()
    """The ops that it has to execute, of those that can fail or that have effects."""
    has_whole_batches: bool = False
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
        """The ops among these that it must not execute."""
        shown = (
            one for one in risks - self.risks if not (one.needs_whole_batches and self.has_whole_batches)
        )
        return sorted((one.node for one in shown), key=position)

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
    arguments: dict[Wire, ast.AST] = field(default_factory=dict)
    """For each parameter, a place where the function's own code reads it."""
    entries: dict[Wire, list[str]] = field(default_factory=dict)
    """The dicts of which it returns only these entries."""
    sent_by: Crossing | None = None
    """Set if it stands for a function that arrives from elsewhere."""


class Form(Enum):
    SAME = auto()
    """The values are the element itself, or its parts in order."""
    MAPPED = auto()
    FUNCTION = auto()
    """The streams cross as they are, and beside them a function that makes the values."""


@dataclass(eq=False)
class Crossing:
    """Values that are made of the same elements and feeds, and that cross one boundary."""

    slots: list[int]
    form: Form
    senders: dict[ast.AST, Use]
    received: dict[ast.AST, Function] = field(default_factory=dict)
    """For `Form.FUNCTION`, the function at each place that receives it."""


@dataclass(eq=False)
class Handover:
    """One stream that crosses a boundary."""

    slot: int
    senders: dict[ast.AST, Reading]
    received: dict[ast.AST, Stream] = field(default_factory=dict)
    crossing: Crossing | None = None
    """The one that maps it on its way."""
    is_running: bool = False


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


@dataclass(eq=False)
class KerasCall:
    """A `fit`, `evaluate` or `predict` that gets datasets in place of tensors."""

    node: ast.Call
    arguments: dict[ast.AST, Pack] = field(default_factory=dict)
    dropped: list[ast.AST] = field(default_factory=list)
    wired: list[ast.keyword] = field(default_factory=list)
    """The `tensor` of the model's input, and its `target_tensors`, if the call was given no data."""
    data: Pack | None = None


@dataclass(frozen=True)
class Fed:
    """The value that a run gives a placeholder. Without a node, that is its default."""

    node: ast.expr | None
    key: str | None = None
    """Set if the node is a whole dict, whose keys have become names."""


@dataclass
class Start:
    node: ast.AST = field(compare=False)
    """The run of an initializer, a session, or the stream's own node."""
    reading: Reading
    dataset: ast.expr | None = None
    """Set where an initializer that has become its dataset says which one."""
    builder: tuple[Feed, ...] | None = None
    """The parameters of the function that builds the dataset, if there is one."""
    is_after: bool = field(default=False, compare=False)
    readers: set[ast.AST] = field(default_factory=set, compare=False)
    """The runs that read its passes."""
    is_folded: bool = field(default=False, compare=False)
    """A loop runs over the dataset itself."""


@dataclass(eq=False)
class Run:
    node: ast.Call
    scope: Scope
    use: Use | None = None
    fed: dict[Feed, Fed] = field(default_factory=dict)
    starts: list[Start] = field(default_factory=list)
    is_endless: bool = False
    end_is_caught: bool = False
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


class Ending(Enum):
    """What followed when a loop met the end of its data."""

    NEVER = auto()
    ERROR = auto()
    HANDLED = auto()
    NEXT_EPOCH = auto()
    """A handler inside the loop let it go on."""


@dataclass(eq=False)
class Loop:
    """A loop that takes one element at the start of each turn, and becomes a `for` loop."""

    node: ast.For | ast.While
    ending: Ending
    guard: ast.Try | ast.With | None = None
    handler: ast.ExceptHandler | None = None
    catches_more: bool = False
    condition: list[ast.expr] = field(default_factory=list)
    holds_at_first: bool = False
    repeated: list[ast.stmt] = field(default_factory=list)
    """What stood before the take, and so also ran in the turn that found no element."""
    can_break: bool = False
    has_counter: bool = False
    can_take: bool = False
    """Its count is never negative, so `take` can stand for `range`."""
    starts: list[Start] = field(default_factory=list)
    """The passes that only it reads, and that it therefore starts itself."""
    flag: ast.stmt | None = None
    """The statement by which the handler ended the loop, in place of a `break`."""


@dataclass
class Removal:
    """The plumbing that goes."""

    statements: set[ast.stmt] = field(default_factory=set)
    parts: set[ast.AST] = field(default_factory=set)
    """Items of `with` statements, imported names, entries of dicts, and pairs of `a, b = x, y`."""
    kept_calls: list[ast.Call] = field(default_factory=list)
    """Calls inside removed code that did more than build a graph."""
    stop_tests: list[ast.Call] = field(default_factory=list)
    stop_requests: dict[ast.stmt, ast.For | ast.While | None] = field(default_factory=dict)
    """Those that carried an error to `join`, or that ended a loop."""
    quiet_ends: set[ast.With] = field(default_factory=set)
    """The sessions that swallowed the end of the data."""


@dataclass
class Graph:
    """All that is rewritten together: the flows that become native, or the pipelines of one model."""

    streams: list[Stream] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    boundaries: list[Boundary] = field(default_factory=list)
    packs: dict[ast.AST, Pack] = field(default_factory=dict)
    """By the first of the expressions that each stands for."""
    branch_inputs: dict[ast.stmt, Pack] = field(default_factory=dict)
    """What a branch reads that stays in the graph, by its first statement."""
    fed_to_graph: list[Stream] = field(default_factory=list)
    """The streams that a model reads."""
    replacements: dict[ast.AST, Pipeline] = field(default_factory=dict)
    """Expressions that become datasets where they stand, such as `make_initializer(...)`."""
    structures: dict[ast.AST, Pipeline] = field(default_factory=dict)
    """For `from_structure` calls, the fed datasets whose types and shapes they were given."""
    feed_keys: dict[ast.AST, str] = field(default_factory=dict)
    starts: list[Start] = field(default_factory=list)
    """Those that no run makes: of one-shot iterators and queues."""
    functions: list[Function] = field(default_factory=list)
    looks: list[Use] = field(default_factory=list)
    """Where plain code only looks at a tensor, for its shape or its type, or to print it."""
    specs: dict[Step, None] = field(default_factory=dict)
    """The steps whose variables stay for that, and hold `TensorSpec`s."""
    questions: dict[ast.expr, Reading] = field(default_factory=dict)
    """The iterators that plain code looks at."""
    keras_calls: list[KerasCall] = field(default_factory=list)
    rewritten: set[ast.AST] = field(default_factory=set)
    """Other expressions with graph values in them that a pass has taken over."""
    model_runs: list[ModelRun] = field(default_factory=list)
    model_inputs: dict[ast.AST, Reading | ast.expr | None] = field(default_factory=dict)
    """The takes that become a model's inputs, each with the dataset that gives their structure.

    That is None for a take that goes through a feeder.
    """
    feeders: set[ast.AST] = field(default_factory=set)
    """The calls that make the streams of `fed_to_graph` which get a feeder, and no `graph_iterator`."""
    stop_handlers: list[ast.ExceptHandler] = field(default_factory=list)
    """They now catch `StopIteration` in place of `OutOfRangeError`."""
    loops: list[Loop] = field(default_factory=list)
    removal: Removal = field(default_factory=Removal)

    def pipelines(self) -> Iterator[Pipeline]:
        for stream in self.streams:
            yield from stream.datasets.values()
        yield from self.replacements.values()
        yield from self.structures.values()

    def uses(self) -> list[Use]:
        crossings = (crossing for boundary in self.boundaries for crossing in boundary.crossings)
        return [
            *(run.use for run in self.runs if run.use),
            *self.looks,
            *(use for crossing in crossings for use in crossing.senders.values()),
            *(pack.use for pack in self.packs.values()),
            *(pipeline.builder.use for pipeline in self.pipelines() if pipeline.builder),
        ]
