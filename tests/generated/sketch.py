"""A TF1 program while it is being written.

Code is a list of lines. `$role` stands for a variable, whose spelling and home (a local, an attribute, a
dict entry) are settled last, so that any code can be laid out in any way. An empty line in the graph
marks where a layout may start another method.
"""

import re
from dataclasses import dataclass, field
from random import Random

Lines = list[str]
ROLE = re.compile(r"\$(\w+)")


def indented(lines: Lines) -> Lines:
    return [f"    {line}" if line else "" for line in lines]


def block(header: str, body: Lines) -> Lines:
    return [f"{header}:", *indented(body)]


def roles_in(lines: Lines) -> list[str]:
    return list(dict.fromkeys(ROLE.findall("\n".join(lines))))


def listed(roles: list[str]) -> str:
    return ", ".join(f"${role}" for role in roles)


@dataclass
class Stream:
    """What is known of a pipeline's elements: features, and mostly an integer label."""

    structure: str
    dtype: str
    shape: str
    at_least: int
    is_endless: bool = False
    is_batched: bool = False
    has_open_batch_size: bool = False

    @property
    def has_label(self) -> bool:
        return self.structure != "single"

    def pack(self, features: str, label: str) -> str:
        return {
            "single": features,
            "tuple": f"({features}, {label})",
            "dict": f'{{"x": {features}, "y": {label}}}',
            "namedtuple": f"Example({features}, {label})",
            "nested": f'({{"x": {features}}}, {label})',
        }[self.structure]

    def parts(self, element: str) -> tuple[str, str]:
        features, label = {
            "single": ("", ""),
            "tuple": ("[0]", "[1]"),
            "dict": ('["x"]', '["y"]'),
            "namedtuple": (".x", ".y"),
            "nested": ('[0]["x"]', "[1]"),
        }[self.structure]
        return element + features, element + label

    def parameters(self) -> tuple[str, str, str]:
        """The parameter list of a function given to `map`, and how it reaches the features and the label."""
        return {
            "single": ("x", "x", "x"),
            "tuple": ("x, y", "x", "y"),
            "nested": ("columns, y", 'columns["x"]', "y"),
        }.get(self.structure, ("row", *self.parts("row")))


@dataclass
class Step:
    """`target = expression` takes an element, `more` may take `extra_takes` others, and `use` takes none.

    A step that takes its element on either of two branches has them in `before`, and no expression.
    """

    target: str
    expression: str
    shown: str
    use: Lines
    more: Lines = field(default_factory=list)
    extra_takes: int = 0
    before: Lines = field(default_factory=list)
    validation: "Step | None" = None

    @property
    def takes(self) -> Lines:
        assignment = [f"{self.target} = {self.expression}"] if self.expression else []
        return [*self.before, *assignment, *self.more]

    def also_take(self, lines: Lines) -> None:
        self.more += lines
        self.extra_takes += 1


@dataclass
class Sketch:
    random: Random
    iterator_kind: str = ""
    session_form: str = ""
    is_ordered: bool = True
    """False once the source leaves the order open, so the program must print a summary of all the data."""

    imports: set[str] = field(default_factory=set)
    input_definitions: list[Lines] = field(default_factory=list)
    model_definitions: list[Lines] = field(default_factory=list)
    loop_definitions: list[Lines] = field(default_factory=list)
    setup: Lines = field(default_factory=list)
    graph: Lines = field(default_factory=list)
    after_building: Lines = field(default_factory=list)
    session_start: Lines = field(default_factory=list)
    pass_start: Lines = field(default_factory=list)
    each_step: Lines = field(default_factory=list)
    pass_end: Lines = field(default_factory=list)
    session_end: Lines = field(default_factory=list)
    initializer_feeds: dict[str, str] = field(default_factory=dict)
    malformed_feeds: dict[str, str] = field(default_factory=dict)
    """Feeds that the initializer refuses for their shape."""

    step_feeds: dict[str, str] = field(default_factory=dict)
    runs: list[str] = field(default_factory=list)
    """The text of each call of `run`, which a layout may turn into a method."""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def one_of(self, *options):
        return self.random.choice(options)

    def weighted(self, **weights: float) -> str:
        """A weight of zero or False rules an option out."""
        return self.random.choices(list(weights), list(weights.values()))[0]

    @property
    def can_feed_pipeline(self) -> bool:
        return self.iterator_kind in ("initializable", "structure")

    @property
    def is_monitored(self) -> bool:
        return self.session_form == "monitored"

    @property
    def known_before_loops(self) -> list[str]:
        return ["sess", *roles_in(self.setup + self.graph + self.session_start)]

    def can_draw(self, stream: Stream) -> bool:
        """Whether a random op in the shape of the batch is safe from a race with the end of the data."""
        never_ends = stream.is_endless and self.iterator_kind not in ("structure", "handle")
        return never_ends or stream.has_open_batch_size

    def define(self, stem: str, parameters: str, body: Lines) -> str:
        taken = sum(lines[0].startswith(f"def {stem}") for lines in self.input_definitions)
        name = f"{stem}_{taken + 1}" if taken else stem
        self.input_definitions.append(block(f"def {name}({parameters})", body))
        return name

    def run(self, fetches: str, feeds: dict[str, str] | None = None) -> str:
        fed = f", {self.one_of('feed_dict=', 'feed_dict=', '')}{feed_dict(feeds)}" if feeds else ""
        self.runs.append(f"$sess.run({fetches}{fed})")
        return self.runs[-1]


def feed_dict(feeds: dict[str, str]) -> str:
    return "{" + ", ".join(f"{tensor}: {value}" for tensor, value in feeds.items()) + "}"
