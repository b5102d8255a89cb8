"""The little that is kept of each module once its tree is gone.

A dotted name here is what an import statement spells, with leading dots where it is relative.
`*.name` is a name that only a star import can have bound.
"""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from migrate_tfdata.analysis.loading import LOADERS, Load, loads_in
from migrate_tfdata.analysis.scopes import FUNCTIONS, Read, Scope, Scopes, last_name, position
from migrate_tfdata.symbols.fates import SHIM

Position = tuple[int, int]
TF1_METHODS = frozenset(["make_initializable_iterator", "make_one_shot_iterator", "make_initializer"])
TEST_SESSION_METHODS = frozenset(["cached_session", "test_session"])
TF2_METHODS = frozenset(["as_numpy_iterator", "element_spec", "numpy"])
TRAP_METHODS = frozenset(
    [
        "from_generator",
        "load",
        "padded_batch",
        "restore",
        "restore_or_initialize",
        "load_weights",
        "save",
        "window",
    ]
)
_BATCHING = frozenset(["batch", "from_tensor_slices", "make_csv_dataset", "map_and_batch", "padded_batch"])
_READ_INPUT_FN = frozenset(["EvalSpec", "TrainSpec", "evaluate", "fit", "predict", "train"])
RUN_METHODS = frozenset(["eval", "evaluate", "get_next"])
_TELLING_ATTRIBUTES = TF1_METHODS | TEST_SESSION_METHODS | TF2_METHODS | RUN_METHODS | TRAP_METHODS


@dataclass
class Use:
    positions: list[Position] = field(default_factory=list)
    calls_with: dict[str, list[Position]] = field(default_factory=dict)
    """For each keyword, the calls that give it."""
    is_called: bool = False

    @property
    def keywords(self) -> set[str]:
        return set(self.calls_with)


class RoutineSummary(NamedTuple):
    """A function or a method, with all that is nested in it. A constructor has its class's name."""

    line: int
    last_line: int
    name: str
    owner: str
    mentions: frozenset[str]


class DataFunction(NamedTuple):
    """A function that may give an Estimator its data."""

    position: Position
    last_line: int
    name: str
    is_named_input_fn: bool


@dataclass
class Summary:
    size: int
    imports: dict[str, Position] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    exports: dict[str, str | None] = field(default_factory=dict)
    """Each module-level name, with the dotted name that it stands for, if it is only an alias."""
    aliased: list[str] = field(default_factory=list)
    """The dotted names that are given another name, as in `slim = tf.contrib.slim`."""
    uses: dict[str, Use] = field(default_factory=dict)
    attributes: dict[str, list[Position]] = field(default_factory=dict)
    """Attributes that say something about the module, whatever object they are on."""
    methods: set[str] = field(default_factory=set)
    functions_of_data: list[DataFunction] = field(default_factory=list)
    """Inner functions come before those round them."""
    given_as_input_fn: set[str] = field(default_factory=set)
    loads: list[Load] = field(default_factory=list)
    has_todos: bool = False
    routines: list[RoutineSummary] = field(default_factory=list)
    """In order, starting with the module's own code."""

    def mentions_any(self, names: Collection[str]) -> bool:
        return any(not routine.mentions.isdisjoint(names) for routine in self.routines)


def summarize(scopes: Scopes, text: str) -> Summary:
    summary = Summary(len(text), has_todos="TODO(migrate-tfdata)" in text)
    for alias, statement in scopes.imports.items():
        assert isinstance(alias, ast.alias)
        if alias.name == "*":
            summary.stars.append(imported_name(alias, statement).removesuffix("*"))
        summary.imports.setdefault(loaded_name(alias, statement), position(alias))
    summary.exports = {name: alias_of(name, scopes.module, scopes) for name in scopes.module.bindings}
    aliased = alias_values(scopes)
    for _, read, dotted in imported_reads(scopes):
        if read.node in aliased:
            summary.aliased.append(dotted)
            continue
        use = summary.uses.setdefault(dotted, Use())
        use.positions.append(position(read.node))
        if read.call:
            use.is_called = True
            for keyword in filter(None, (keyword.arg for keyword in read.call.keywords)):
                use.calls_with.setdefault(keyword, []).append(position(read.node))
    for node in scopes.attributes:
        if node.attr in _TELLING_ATTRIBUTES:
            summary.attributes.setdefault(node.attr, []).append(position(node))
    for scope in scopes.module.walk():
        summary.methods.update(_TELLING_ATTRIBUTES.intersection(scope.bindings))
        if isinstance(function := scope.node, ast.FunctionDef) and _may_give_data(function, scope):
            found = DataFunction(
                position(function), function.end_lineno or 0, function.name, is_input_fn(function)
            )
            summary.functions_of_data.insert(0, found)
        for read in (read for read in scope.reads if read.call):
            _note_input_fn(summary, read)
    summary.routines = _routines(scopes)
    if summary.mentions_any(LOADERS):
        summary.loads = list(loads_in(scopes))
    return summary


def _may_give_data(node: ast.FunctionDef, scope: Scope) -> bool:
    if "serving" in node.name or "receiver" in node.name or "ServingInputReceiver" in scope.attribute_names:
        return False
    only_builds_one = any(is_input_fn(child.node) for child in scope.children)
    return (is_input_fn(node) and not only_builds_one) or not _BATCHING.isdisjoint(scope.attribute_names)


def _note_input_fn(summary: Summary, read: Read) -> None:
    assert read.call
    called, arguments = (read.root.id, *read.attributes)[-1], read.call.args
    if called in _READ_INPUT_FN:
        given = [*arguments[:1], *(one.value for one in read.call.keywords if one.arg == "input_fn")]
        names = (node for function in given for node in ast.walk(function))
        summary.given_as_input_fn.update(map(last_name, names))


def _routines(scopes: Scopes) -> list[RoutineSummary]:
    found, outside = [], [scopes.module]
    for scope in outside:
        for child in scope.children:
            if isinstance(node := child.node, FUNCTIONS):
                owner = getattr(scope.node, "name", "")
                name = owner if node.name == "__init__" else node.name
                found.append(
                    RoutineSummary(node.lineno, node.end_lineno or 0, name, owner, _mentions(child.walk()))
                )
            else:
                outside.append(child)
    return [RoutineSummary(0, 0, "", "", _mentions(outside)), *sorted(found)]


def _mentions(scopes: Iterable[Scope]) -> frozenset[str]:
    names: set[str] = set()
    for scope in scopes:
        names.update(scope.attribute_names, [read.root.id for read in scope.reads])
    return frozenset(names)


def is_input_fn(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and "input" in node.name and "fn" in node.name.split("_")


def imported_reads(scopes: Scopes) -> Iterator[tuple[Scope, Read, str]]:
    """Every read that starts at an imported name, with the dotted name that it comes to."""
    for scope in scopes.module.walk():
        known: dict[str, str | None] = {}
        for read in scope.reads:
            if read.root.id not in known:
                known[read.root.id] = alias_of(read.root.id, scope, scopes)
            if root := known[read.root.id]:
                yield scope, read, ".".join((root, *read.attributes))


def alias_values(scopes: Scopes) -> dict[ast.AST, ast.Assign]:
    """The right-hand sides of the assignments that only give an imported thing another name."""
    return {
        statement.value: statement
        for scope in scopes.module.walk()
        for name, bindings in scope.bindings.items()
        if len(bindings) == 1
        and (statement := scopes.aliases.get(bindings[0]))
        and alias_of(name, scope, scopes)
    }


def alias_of(name: str, scope: Scope, scopes: Scopes, depth: int = 0) -> str | None:
    """The dotted name that a variable always stands for, through imports and plain `x = a.b`."""
    owner = scope.owner(name)
    if owner is None:
        return f"*.{name}" if "*" in scopes.module.bindings and not hasattr(builtins, name) else None
    bindings = sorted(owner.bindings[name], key=position)
    if imports := [binding for binding in bindings if isinstance(binding, ast.alias)]:
        # Other bindings are fallbacks such as `tf = None`. Two imports of one name: the first that works,
        # unless the shim was put below it to take its place.
        imported = [imported_name(alias, scopes.imports[alias]) for alias in imports]
        return SHIM if imported[-1] == SHIM else imported[0]
    if (
        len(bindings) != 1
        or bindings[0] not in scopes.aliases
        or depth > 8
        or isinstance(owner.node, ast.ClassDef)
    ):
        return None
    value, attributes = scopes.aliases[bindings[0]].value, []
    while isinstance(value, ast.Attribute):
        attributes.append(value.attr)
        value = value.value
    root = alias_of(value.id, owner, scopes, depth + 1) if isinstance(value, ast.Name) else None
    return root and ".".join((root, *reversed(attributes)))


def loaded_name(alias: ast.alias, statement: ast.Import | ast.ImportFrom) -> str:
    """The longest name that an import may load as a module."""
    if isinstance(statement, ast.Import):
        return alias.name
    return "." * statement.level + ".".join(filter(None, [statement.module, alias.name]))


def imported_name(alias: ast.alias, statement: ast.Import | ast.ImportFrom) -> str:
    """What an import binds its name to."""
    if isinstance(statement, ast.Import) and not alias.asname:
        return alias.name.partition(".")[0]
    return loaded_name(alias, statement)
