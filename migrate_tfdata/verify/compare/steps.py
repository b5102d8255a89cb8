"""Group a recording's events into steps: the elements taken together, and all that follows until the next."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from migrate_tfdata.verify.compare.arrays import Array
from migrate_tfdata.verify.outcome import Observation, Place
from migrate_tfdata.verify.recording import Event, Recording


def place(recorded: tuple[str, int] | None) -> Place | None:
    return Place(*recorded) if recorded else None


@dataclass(eq=False)
class Take:
    """One element. `rows_before` is the batch size of the one before it in its pass."""

    event: Event
    pass_number: int
    number: int
    rows_before: int | None

    def __post_init__(self) -> None:
        self.paths: list[str] = list(self.event["leaves"])
        self.leaves = {path: Array(leaf) for path, leaf in self.event["leaves"].items() if leaf is not None}
        self.rows = next((leaf.shape[0] for leaf in self.leaves.values() if leaf.shape), None)

    @property
    def is_short_batch(self) -> bool:
        return self.rows is not None and self.rows_before is not None and self.rows < self.rows_before

    def observed(self, value: str | None = None, at: Place | None = None) -> Observation:
        if value is None:
            value = "; ".join(
                f"{path} {leaf.describe()}".strip() for path, leaf in [*self.leaves.items()][:4]
            )
        pipeline = place(self.event["pipeline"])
        return Observation(value, pipeline, at or place(self.event["at"]), self.pass_number, self.number)


@dataclass(eq=False)
class Value:
    event: Event

    def __post_init__(self) -> None:
        self.role: str = self.event["role"]
        self.array = Array(self.event["value"])

    def has(self, flag: str) -> bool:
        return bool(self.event.get(flag))


@dataclass
class Step:
    takes: list[Take] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    # How many session runs gave the model data, and whether any model showed a result or was updated.
    model_runs: int = 0
    runs_model: bool = False
    # Whether the data ended after it, and how many elements that attempt may have swallowed.
    ended: bool = False
    lost: int = 0
    overflowed: bool = False
    # A run after it that needed an element and raised an error.
    failed_run: Event | None = None

    @property
    def leaves(self) -> list[Array]:
        return [leaf for take in self.takes for leaf in take.leaves.values()]

    @property
    def known(self) -> list[Array]:
        return self.leaves + [value.array for value in self.values]

    @property
    def uses_element(self) -> bool:
        """A running total that is read after the loop is no use of the loop's last element."""
        values = (value for value in self.values if value.has("data") or value.has("graph"))
        is_read = any(value.role == "held" or not value.has("total") for value in values)
        return bool(self.takes) and (is_read or self.runs_model)

    def has(self, flag: str) -> bool:
        return any(take.event.get(flag) for take in self.takes)

    def having(self, *roles: str) -> list[Value]:
        return [value for value in self.values if value.role in roles]

    def observed(self, text: str, value: Value | None = None) -> Observation:
        at = place(value.event["at"]) if value else None
        return self.takes[-1].observed(text, at) if self.takes else Observation(text, used_at=at)

    def extend(self, later: "Step") -> None:
        self.takes += later.takes
        self.values += later.values
        self.model_runs += later.model_runs
        self.runs_model |= later.runs_model
        self.ended, self.lost = later.ended, later.lost
        self.overflowed |= later.overflowed
        self.failed_run = later.failed_run or self.failed_run


class Steps:
    """A stream with a short look ahead. The first step holds what comes before any element."""

    def __init__(self, recording: Recording) -> None:
        self._steps = _steps(recording.events())
        self._ahead: deque[Step] = deque()
        self.last_take: Take | None = None

    def peek(self, distance: int = 0) -> Step | None:
        while len(self._ahead) <= distance and (step := next(self._steps, None)):
            self._ahead.append(step)
        return self._ahead[distance] if distance < len(self._ahead) else None

    def pop(self) -> Step:
        self.peek()
        step = self._ahead.popleft()
        self.last_take = step.takes[-1] if step.takes else self.last_take
        return step


def _steps(events: Iterator[Event]) -> Iterator[Step]:
    step = Step()
    passes_of_pipeline: dict[str, int] = {}
    # For each pass: its number, its elements so far, and the last one's batch size.
    passes: dict[int, tuple[int, int, int | None]] = {}
    for event in events:
        match event["event"]:
            case "take":
                if not (step.takes and event.get("run") and step.takes[-1].event.get("run") == event["run"]):
                    yield step
                    step = Step()
                if event["pass"] not in passes:
                    pipeline = str(event["pipeline"])
                    passes_of_pipeline[pipeline] = passes_of_pipeline.get(pipeline, 0) + 1
                    passes[event["pass"]] = passes_of_pipeline[pipeline], 0, None
                pass_number, count, rows = passes[event["pass"]]
                take = Take(event, pass_number, count + 1, rows)
                passes[event["pass"]] = pass_number, take.number, take.rows
                step.takes.append(take)
            case "value":
                step.values.append(Value(event))
            case "run":
                step.model_runs += 1
            case "weights" | "result":
                step.runs_model |= not event.get("late")
            case "end":
                step.ended, step.lost = True, step.lost + event["lost"]
            case "failed":
                step.failed_run = event
            case "overflow":
                step.overflowed = True
    yield step
