"""What all the steps of lowering share: which values belong to the graph, and each frame's edits."""

import ast
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property

from migrate_tfdata.analysis.hazards.unseen_changes import lent_to_libraries
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import COMPREHENSIONS, FUNCTIONS, Scope, contains, end_position
from migrate_tfdata.analysis.trace import Definition, Frame, Run, Trace, Variable
from migrate_tfdata.analysis.values import (
    NONE,
    Atom,
    BoundMethod,
    DataIterator,
    Dataset,
    Function,
    Handle,
    Initializer,
    Method,
    Partial,
    Plumbing,
    Pull,
    Session,
    Source,
    Static,
    Tensor,
    Transformation,
    Value,
    atoms,
    in_order,
    leaves,
)
from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.edits.layout import shifted
from migrate_tfdata.edits.lowering.draws import settle_single_draws
from migrate_tfdata.edits.lowering.kept_feeds import KeptFeeds
from migrate_tfdata.edits.refusal import REWRITE_THE_LINE, RefusalError
from migrate_tfdata.edits.spans import Edit, Part, Place, parses

PLUMBING = (DataIterator, Handle, Plumbing, Session)
Insertion = tuple[tuple[int, int], str]


@dataclass
class FrameEdits:
    """A function has one text, so all of its frames must come to the same edits."""

    spans: list[Edit] = field(default_factory=list)
    before: dict[ast.stmt, list[Insertion]] = field(default_factory=dict)
    after: dict[ast.stmt, list[Insertion]] = field(default_factory=dict)
    removed: set[ast.stmt] = field(default_factory=set)
    unwrapped: set[ast.stmt] = field(default_factory=set)
    ends_quietly: set[ast.stmt] = field(default_factory=set)
    settled: set[ast.AST] = field(default_factory=set, compare=False)
    """The nodes whose graph values have been dealt with."""
    hoisted: set[ast.AST] = field(default_factory=set, compare=False)
    """The calls that now have a statement of their own."""
    harmless: dict[ast.stmt, list[Insertion]] = field(default_factory=dict, compare=False)
    """New statements that one frame needs and that no other can notice."""


class Lowering:
    def __init__(
        self, trace: Trace, drafts: Mapping[Module, Draft], moving: Set[Source] | None = None
    ) -> None:
        """With `moving`, only what depends on those sources leaves the graph."""
        self.trace, self.drafts, self.moving = trace, drafts, moving
        self._drawn_once = settle_single_draws(trace) if moving is None else frozenset()
        self.edits = {frame: FrameEdits() for frame in trace.frames}
        self.runs: dict[tuple[Frame, ast.AST], Run] = {run.site[:2]: run for run in trace.runs}
        self.definitions: dict[Variable, list[Definition]] = {}
        for frame in trace.frames:
            for definition in frame.definitions.values():
                if definition.variable:
                    self.definitions.setdefault(definition.variable, []).append(definition)
        self.copied: set[tuple[Frame, ast.AST]] = set()
        """Plain statements that a slice repeats."""
        self.commented: dict[tuple[ast.AST, Scope], ast.AST] = {}
        """For a statement that is copied into a scope, the run whose copy has its comments."""
        self.added_imports: dict[ast.ImportFrom, dict[str, None]] = {}
        self._names: dict[tuple[Scope, Hashable], str] = {}
        self._graph_functions: dict[Function, bool] = {}
        self.kept_feeds = KeptFeeds(trace if moving is None else Trace())
        self.computed_feeds: dict[tuple[Frame, ast.AST], str] = {}
        """Feeds that are evaluated once, into a variable of this name, before their run."""
        self.active = self._active_frames()
        for key in self.kept_feeds.keys:
            self.replace(key.frame, key.node, self.draft(key.frame).literal(key.name))

    @cached_property
    def lent_objects(self) -> set[Atom]:
        return lent_to_libraries(self.trace)

    def draft(self, frame: Frame) -> Draft:
        return self.drafts[frame.module]

    def statement(self, frame: Frame, node: ast.AST) -> ast.stmt:
        return frame.module.syntax.statement_of(node)

    # Which values exist only in a graph.

    def is_graph_atom(self, atom: Atom) -> bool:
        if isinstance(atom, (Tensor, Static, Dataset)):
            if self._drawn_once.issuperset(atom.sources):
                return False
            if self.moving is not None:
                return not self.moving.isdisjoint(atom.sources)
            # Where nothing is ever run, a random op is just an op.
            return bool(atom.sources) and bool(
                self.trace.runs or self.trace.iterators or self.trace.placeholders
            )
        if isinstance(atom, Initializer):
            return not atom.datasets  # `make_initializer(dataset)` simply becomes that dataset.
        if isinstance(atom, Method):
            return self.is_graph((atom.receiver,))
        if isinstance(atom, Transformation):
            return any(self.is_graph(argument.value) for argument in atom.arguments.values())
        if isinstance(atom, Partial):
            return any(map(self.is_graph, (atom.callee, *atom.arguments.values())))
        if isinstance(atom, (Function, BoundMethod)):
            return self._is_graph_function(atom if isinstance(atom, Function) else atom.function)
        return isinstance(atom, PLUMBING)

    def is_graph(self, value: Value) -> bool:
        return any(map(self.is_graph_atom, leaves(value, with_keys=True)))

    def _is_graph_function(self, function: Function) -> bool:
        """A function that TensorFlow calls, and that reads a tensor from outside itself."""
        if function not in self._graph_functions:
            self._graph_functions[function] = False
            called_back = (frame for frame in function.frames if frame.caller and not frame.is_direct)
            self._graph_functions[function] = any(
                not frame.handles_plumbing and self.captures_graph(frame) for frame in called_back
            )
        return self._graph_functions[function]

    def captures_graph(self, frame: Frame) -> bool:
        return any(self.is_graph(frame.values.get(node, ())) for node in frame.captured)

    def is_graph_variable(self, variable: Variable | None) -> bool:
        """It holds nothing but graph values, or None until it gets one."""
        values = [definition.value for definition in self.definitions.get(variable, [])] if variable else []
        values = [value for value in values if value != NONE]
        return bool(values) and all(map(self.is_graph, values))

    def is_graph_node(self, frame: Frame, node: ast.AST) -> bool:
        value = frame.values.get(node, ())
        if value == NONE:
            return any(self.is_graph_variable(found.variable) for found in frame.reaching.get(node, ()))
        return self.is_graph(value)

    def graph_nodes(self, frame: Frame, node: ast.AST) -> Iterator[ast.AST]:
        """The outermost nodes under `node` that hold graph values and are not yet dealt with."""
        if node in self.edits[frame].settled:
            return
        if self.is_graph_node(frame, node):
            yield node
        else:
            for child in ast.iter_child_nodes(node):
                yield from self.graph_nodes(frame, child)

    def holds_graph(self, frame: Frame, node: ast.AST) -> bool:
        """A run, or a call that keeps its place, is plain Python however much graph goes into it."""
        if self.is_graph_node(frame, node):
            return (frame, node) not in self.kept_feeds.places
        if (frame, node) in self.runs or self.active_callees(frame, node):
            return False
        return any(self.holds_graph(frame, child) for child in ast.iter_child_nodes(node))

    def _active_frames(self) -> set[Frame]:
        """The frames whose code is rewritten. Any other just applies ops, which work eagerly too."""
        active = {outer for key in self.kept_feeds.keys for outer in key.frame.callers()}
        for frame in self.trace.frames:
            given = [atom for argument in frame.arguments.values() for atom in leaves(argument.value)]
            stores_graph = any(
                self.is_graph(definition.value)
                for definition in frame.definitions.values()
                if definition.variable and (definition.variable.owner is not frame or not frame.function)
            )
            is_called_back = frame.caller is not None and not frame.is_direct
            if (
                frame.handles_plumbing
                or stores_graph
                or any(isinstance(atom, (Handle, Plumbing, Session)) for atom in given)
                or (not is_called_back and self.captures_graph(frame))
            ):
                active.update(frame.callers())
        scopes = {frame.scope for frame in active}
        return {frame for frame in self.trace.frames if frame.scope in scopes}

    def active_callees(self, frame: Frame, node: ast.AST) -> list[Frame]:
        return [callee for callee in frame.callees.get(node, ()) if callee in self.active]

    # Where code can be put.

    def is_leading(self, frame: Frame, node: ast.AST) -> bool:
        """Whether evaluating `node` just before its statement would change nothing."""
        statement = self.statement(frame, node)
        earlier = (e for e in frame.effects if isinstance(e, ast.Call) and contains(statement, e))
        start = self.draft(frame).text.span(node).start
        return self.is_unconditional(frame, node) and not any(
            self.draft(frame).text.span(effect).end <= start and not self.is_graph_node(frame, effect)
            for effect in earlier
        )

    def is_unconditional(self, frame: Frame, node: ast.AST) -> bool:
        """Whether `node` is evaluated exactly once each time that its statement is reached."""
        syntax, inner = frame.module.syntax, node
        for outer in syntax.ancestors(node) if not isinstance(node, ast.stmt) else ():
            if isinstance(outer, COMPREHENSIONS) and not contains(outer.generators[0].iter, node):
                return False
            if isinstance(outer, ast.IfExp) and inner is not outer.test:
                return False
            if isinstance(outer, ast.BoolOp) and inner is not outer.values[0]:
                return False
            if isinstance(outer, (ast.Lambda, ast.While, ast.ExceptHandler, *FUNCTIONS)):
                return False
            if isinstance(outer, ast.stmt):
                return not self.draft(frame).text[outer].startswith("elif")
            inner = outer
        return True

    def insert(self, frame: Frame, node: ast.AST, lines: Iterable[str], after: bool = False) -> None:
        """Put statements next to the one that holds `node`, in such nodes' order of evaluation."""
        edits, order = self.edits[frame], (0, 0) if isinstance(node, ast.stmt) else end_position(node)
        insertions = edits.after if after else edits.before
        for line in lines:
            insertions.setdefault(self.statement(frame, node), []).append((order, line))

    def insert_harmless(self, frame: Frame, node: ast.AST, line: str) -> None:
        order = (-1, 0) if isinstance(node, ast.stmt) else end_position(node)
        self.edits[frame].harmless.setdefault(self.statement(frame, node), []).append((order, line))

    def replace(self, frame: Frame, node: ast.AST, *parts: Part) -> None:
        indent = self.draft(frame).indent_of(node)
        placed = [shifted(part, add=indent) if isinstance(part, str) else part for part in parts]
        self.edits[frame].spans.append(self.draft(frame).text.edit(node, *placed))
        self.edits[frame].settled.add(node)

    def code(
        self, frame: Frame, place: Place, overrides: Iterable[Edit] = (), at: ast.AST | None = None
    ) -> str:
        """The edited text of a node, with no indentation."""
        draft = self.draft(frame)
        node = at or place
        assert isinstance(node, ast.AST)
        code = draft.text.render([*draft.edits, *self.edits[frame].spans, *overrides, *draft.wrappers], place)
        code = shifted(code, remove=draft.indent_of(node))
        return f"({code})" if isinstance(place, ast.expr) and "\n" in code and not parses(code) else code

    # Names.

    def name(self, scope: Scope, draft: Draft, key: Hashable, candidates: list[str], own: str = "") -> str:
        """A name for something new, the same in each frame. `own` may be taken though the scope has it."""
        if (scope, key) not in self._names:
            related = {*scope.walk(), *_enclosing(scope)}
            given = {name for (other, _), name in self._names.items() if other in related}
            taken = (scope.names() | self._globals_in_use(scope.module)) - {own}
            self._names[scope, key] = unused_name(candidates, taken | given | draft.imports.keys())
            draft.new_names.add(self._names[scope, key])
        return self._names[scope, key]

    def _globals_in_use(self, module: Scope) -> set[str]:
        """Code that reads them may move into any function, so no new variable may hide them."""
        reads = ((scope, read.root) for scope in module.walk() if scope is not module for read in scope.reads)
        return {
            name.id
            for scope, name in reads
            if scope.owner(name.id) is module and name not in self._graph_name_nodes
        }

    def attribute_name(self, frame: Frame, key: Hashable, candidates: list[str], own: str = "") -> str:
        if (frame.scope, key) not in self._names:
            taken = {node.attr for draft in self.drafts.values() for node in draft.syntax.scopes.attributes}
            taken |= {
                name
                for child in frame.scope.module.children
                for name in child.bindings
                if isinstance(child.node, ast.ClassDef)
            }
            taken = (taken - {own}) | {
                name for (scope, _), name in self._names.items() if scope.parent is frame.scope.parent
            }
            self._names[frame.scope, key] = unused_name(candidates, taken)
        return self._names[frame.scope, key]

    def plain_names(self, scope: Scope) -> set[str]:
        """The names that mean something in a scope once its graph code is gone."""
        graph, names = self._graph_name_nodes, set[str]()
        names.update(
            name for name, nodes in scope.bindings.items() if any(node not in graph for node in nodes)
        )
        for inner in scope.walk():
            for read in inner.reads:
                owner = inner.owner(read.root.id)
                if read.root not in graph and (owner is None or owner in (scope, *_enclosing(scope))):
                    names.add(read.root.id)
        return names | {
            name for (other, _), name in self._names.items() if other in (scope, *_enclosing(scope))
        }

    @cached_property
    def _graph_name_nodes(self) -> set[ast.AST]:
        nodes: set[ast.AST] = set()
        for frame in self.trace.frames:
            nodes.update(node for node in frame.reaching if self.is_graph_node(frame, node))
            nodes.update(
                node
                for node, found in frame.definitions.items()
                if self.is_graph(found.value) or self.is_graph_variable(found.variable)
            )
        return nodes


def _enclosing(scope: Scope) -> Iterator[Scope]:
    while scope.parent:
        scope = scope.parent
        yield scope


def iterators_in(value: Value) -> list[DataIterator]:
    """The iterators that a graph value gives access to."""
    found: list[DataIterator] = []
    for atom in leaves(value):
        if isinstance(atom, DataIterator):
            found.append(atom)
        elif isinstance(atom, Handle) or (isinstance(atom, Initializer) and not atom.datasets):
            found.append(atom.iterator)
        elif isinstance(atom, Tensor):
            found += [pull.iterator for pull in in_order(atom.sources, Pull)]
        elif isinstance(atom, Plumbing):
            found += iterators_in(atom.of)
    return list(dict.fromkeys(found))


def pulled_tensors(value: Value, iterator: DataIterator) -> list[Tensor]:
    return [tensor for tensor in atoms(leaves(value), Tensor) if iterator in iterators_in((tensor,))]


def refuse(frame: Frame, node: ast.AST | None, reason: str, remedy: str = REWRITE_THE_LINE) -> RefusalError:
    return RefusalError(frame.module, node or frame.scope.node, reason, remedy=remedy)


def quoted(node: ast.AST) -> str:
    code = ast.unparse(node).partition("\n")[0]
    return f"`{code}`" if len(code) <= 40 else f"`{code[:37]}...`"
