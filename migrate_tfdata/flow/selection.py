"""Which values leave the graph in one rewrite.

A value is **lazy** if it exists only while a session runs: it depends on a take, a feed or a random op.
**Plumbing** has no counterpart in the new code: sessions, iterators, initializers and the like. A value of
either kind is **gone**. A function is **active** if its code has to be rewritten.
"""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.trace import Frame, Variable
from migrate_tfdata.analysis.values import (
    NONE,
    Atom,
    BoundMethod,
    Container,
    DataIterator,
    Dataset,
    Dequeue,
    Function,
    Handle,
    Initializer,
    IteratorKind,
    Method,
    Partial,
    Placeholder,
    Plumbing,
    Pull,
    Queue,
    Session,
    Source,
    Sources,
    Tensor,
    Transformation,
    Value,
    atoms,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.flow.facts import Facts

Origin = DataIterator | Dequeue
"""What has a position in its data: an iterator, or an op that takes from a queue."""


def origin_of(source: Source) -> Origin | None:
    if isinstance(source, Pull):
        return source.iterator
    return source if isinstance(source, Dequeue) else None


def origins_of(sources: Iterable[Source]) -> list[Origin]:
    in_order = sorted(sources, key=lambda source: source.site.time)
    return list(dict.fromkeys(filter(None, map(origin_of, in_order))))


def origins_in(value: Value) -> list[Origin]:
    """Those that a value gives access to, as an iterator, a handle or a tensor."""
    found: list[Origin] = []
    for atom in leaves(value):
        if isinstance(atom, DataIterator):
            found.append(atom)
        elif isinstance(atom, Handle):
            found.append(atom.iterator)
        elif isinstance(atom, Tensor):
            found += origins_of(atom.sources)
    return list(dict.fromkeys(found))


def roots_of(sources: Sources) -> frozenset[Origin | Placeholder]:
    """The iterators, queues and placeholders that some sources need."""
    return frozenset([*origins_of(sources), *atoms(sources, Placeholder)])


def is_from_handle(origin: Origin) -> bool:
    return isinstance(origin, DataIterator) and origin.kind is IteratorKind.FROM_HANDLE


def has_whole_batches(value: Value) -> bool:
    iterators = atoms(origins_of(sources_of(value)), DataIterator)
    return all("drop_remainder" in last.arguments for one in iterators for last in one.datasets)


def placeholder_in(value: Value) -> Placeholder | None:
    tensor = only(value, Tensor)
    return tensor.origin if tensor and isinstance(tensor.origin, Placeholder) else None


@dataclass
class Selection:
    """The part of a program that one graph describes. The plan decides what belongs to it."""

    facts: Facts
    modules: Collection[Module]
    origins: set[Origin] = field(default_factory=set)
    """Their takes leave the graph, with all that is computed from them."""
    others: set[Source] = field(default_factory=set)
    """The same for placeholders and for ops with effects."""
    fed_to_graph: set[Origin] = field(default_factory=set)
    """Their datasets leave the graph, but a model goes on reading them."""
    kept: set[Source] = field(default_factory=set)
    """What those datasets need from the graph. It stays there, and each pass is given its values."""
    rebuilt: Collection[Dataset] = ()
    """The stages that each pass has to build anew."""
    plain_dicts: set[Container] = field(default_factory=set)
    """Feeds whose keys become names."""
    records: dict[Atom, tuple[Frame, ast.Dict]] = field(default_factory=dict)
    """Dicts that stay, and whose entries are followed one by one, like the attributes of an object."""
    graph_branches: dict[ast.stmt, list[ast.stmt]] = field(default_factory=dict)
    """By their first statements, the branches that hand a queue's elements to the model unbatched."""
    drops_all_plumbing: bool = False
    """No graph stays, so sessions go too."""
    drops_threads: bool = False
    """No queue stays, so coordinators and their threads go."""
    dropped_iterators: set[Origin] = field(default_factory=set)
    """Those of `fed_to_graph` whose batches the loop itself hands to the model."""
    _functions: dict[Function, bool] = field(default_factory=dict)

    def has(self, source: Source) -> bool:
        return source in self.others or origin_of(source) in self.origins

    def is_lazy_atom(self, atom: Atom) -> bool:
        if isinstance(atom, Tensor):
            return any(map(self.has, atom.sources)) and not (self.graph_branches and self.stays(atom))
        if isinstance(atom, Dataset):
            is_fed = not self.kept.isdisjoint(atom.sources)
            return is_fed or atom in self.rebuilt or any(map(self.has, atom.sources))
        if isinstance(atom, Method):
            return self.is_lazy_atom(atom.receiver)
        if isinstance(atom, Transformation):
            return any(self._is_lazy_or_fed(argument.value) for argument in atom.arguments.values())
        if isinstance(atom, Partial):
            return any(map(self._is_lazy_or_fed, (atom.callee, *atom.arguments.values())))
        if isinstance(atom, (Function, BoundMethod)):
            return self._captures_lazy_values(atom if isinstance(atom, Function) else atom.function)
        return False

    def is_lazy(self, value: Value) -> bool:
        return any(map(self.is_lazy_atom, leaves(self._followed(value))))

    def stays(self, atom: Atom) -> bool:
        """Whether it is a tensor that needs something which stays in the graph."""
        return isinstance(atom, Tensor) and not all(map(self.has, atom.sources))

    def is_in_graph_branch(self, node: ast.AST) -> bool:
        return any(self.facts.is_inside(node, one) for block in self.graph_branches.values() for one in block)

    def _followed(self, value: Value) -> Value:
        """A value without its records, and without the tensors that a branch has handed to the graph."""
        if self.graph_branches and any(map(self.stays, leaves(value))):
            return tuple(atom for atom in leaves(value) if not isinstance(atom, Tensor))
        return tuple(atom for atom in value if atom not in self.records) if self.records else value

    def is_entry(self, frame: Frame, node: ast.AST) -> bool:
        """Whether this reads an entry of a record."""
        owner = frame.values.get(node.value, ()) if isinstance(node, ast.Subscript) else ()
        return any(atom in self.records for atom in owner)

    def is_kept(self, value: Value) -> bool:
        return bool(value) and all(
            isinstance(one, Tensor) and one.sources and one.sources <= self.kept for one in value
        )

    def _is_lazy_or_fed(self, value: Value) -> bool:
        return self.is_lazy(value) or not self.kept.isdisjoint(sources_of(value))

    def _captures_lazy_values(self, function: Function) -> bool:
        """For a function that TensorFlow calls. It has to move along with the tensors that it reads."""
        if function not in self._functions:
            self._functions[function] = False
            called_back = (one for one in function.frames if one.caller and not one.is_direct)
            self._functions[function] = any(
                self._is_lazy_or_fed(frame.values.get(read, ()))
                for frame in called_back
                if not frame.handles_plumbing
                for read in frame.captured
            )
        return self._functions[function]

    def is_plumbing(self, value: Value) -> bool:
        return bool(value) and all(map(self.is_plumbing_atom, value))

    def is_plumbing_atom(self, atom: Atom) -> bool:
        """Whether it has no counterpart in the new code."""
        if isinstance(atom, (Handle, Initializer)):
            # `make_initializer(dataset)` simply becomes that dataset.
            is_dataset = isinstance(atom, Initializer) and bool(atom.datasets)
            return not is_dataset and self.is_plumbing_atom(atom.iterator)
        if isinstance(atom, DataIterator):
            return atom in self.origins or atom in self.dropped_iterators
        if isinstance(atom, Method):
            return self.is_plumbing_atom(atom.receiver)
        if isinstance(atom, Queue):
            return atom.name.endswith("Reader") and atom in self._queues
        if isinstance(atom, Plumbing) and atom.kind == "fill":
            return self.drops_all_plumbing or self._queues.issuperset(atom.of)
        if isinstance(atom, Plumbing) and atom.kind == "threads":
            return self.drops_threads or self.drops_all_plumbing
        if isinstance(atom, (Session, Plumbing)):
            return self.drops_all_plumbing
        return False

    @cached_property
    def _queues(self) -> set[Atom]:
        """The readers and the queues that the takes name."""
        dequeues = [one for one in (*self.origins, *self.fed_to_graph) if isinstance(one, Dequeue)]
        read = (one.arguments["queue"].value for one in dequeues if "queue" in one.arguments)
        return set(join(*(one.owners for one in dequeues), *read))

    def is_gone(self, value: Value) -> bool:
        """Whether a variable that holds this cannot stay as it is."""
        if value and all(atom in self.plain_dicts for atom in value):
            return False
        found = leaves(self._followed(value), with_keys=not self.plain_dicts.intersection(value))
        return any(self.is_lazy_atom(atom) or self.is_plumbing_atom(atom) for atom in found)

    def is_gone_variable(self, variable: Variable | None) -> bool:
        """It holds nothing else, or None until it gets such a value."""
        definitions = self.facts.assignments.get(variable, []) if variable else []
        values = [definition.value for definition in definitions if definition.value != NONE]
        return bool(values) and all(map(self.is_gone, values))

    def is_gone_definition(self, node: ast.AST) -> bool:
        definitions = () if self.is_in_graph_branch(node) else self.facts.definitions.get(node, ())
        return any(self.is_gone(one.value) or self.is_gone_variable(one.variable) for one in definitions)

    def is_gone_node(self, node: ast.AST) -> bool:
        value = self.facts.value(node)
        if value == NONE:
            return any(self.is_gone_variable(found.variable) for found in self.facts.reaching(node))
        return self.is_gone(value)

    @cached_property
    def active(self) -> dict[Scope, list[Frame]]:
        """The functions whose code is rewritten. Any other only applies ops, which work eagerly too."""
        trace = self.facts.trace
        # An op with an effect does not count: a helper that holds one can simply be called again.
        roots = (*self.origins, *self.fed_to_graph, *atoms(self.others, Placeholder))
        known = {root.site.frame for root in roots}
        known.update(frame for frame, _ in self.records.values())
        known.update(run.site.frame for run in trace.runs if self.is_gone(run.fetches.value))
        scopes: set[Scope] = set()
        for frame in trace.frames:
            if frame.module in self.modules and (frame in known or self._is_active(frame)):
                scopes.update(outer.scope for outer in frame.callers() if outer.module in self.modules)
        return {scope: frames for scope, frames in self.facts.frames.items() if scope in scopes}

    @cached_property
    def active_frames(self) -> list[Frame]:
        return [frame for frames in self.active.values() for frame in frames]

    def _is_active(self, frame: Frame) -> bool:
        return (
            self._handles_plumbing(frame)
            or self._is_given_plumbing(frame)
            or self._reads_gone_entry(frame)
            or self._stores_gone_value(frame)
            or self._captures_gone_value(frame)
        )

    def _handles_plumbing(self, frame: Frame) -> bool:
        if not frame.handles_plumbing:
            return False
        takes = any(pull.iterator in self.origins for _, pull in frame.made(Pull))
        return takes or any(map(self._has_plumbing, frame.values.values()))

    def _is_given_plumbing(self, frame: Frame) -> bool:
        """A container with plumbing in it counts only if the call takes that out."""
        given = join(*(argument.value for argument in frame.arguments.values()))
        if not self.plain_dicts.isdisjoint(given):
            return True
        if not self._has_plumbing(given):
            return False
        return any(map(self.is_plumbing_atom, join(given, *frame.values.values())))

    def _reads_gone_entry(self, frame: Frame) -> bool:
        if not self.records:
            return False
        return any(self.is_entry(frame, node) and self.is_gone(value) for node, value in frame.values.items())

    def _stores_gone_value(self, frame: Frame) -> bool:
        """In a variable that outlives the call."""
        for found in frame.definitions.values():
            outlives = found.variable and (found.variable.owner is not frame or not frame.function)
            if outlives and self.is_gone(found.value):
                return True
        return False

    def _captures_gone_value(self, frame: Frame) -> bool:
        """A function that TensorFlow calls moves with the op that calls it. Its coordinator does not."""
        values = (frame.values.get(read, ()) for read in frame.captured)
        if frame.caller is not None and not frame.is_direct:
            return any(self.is_plumbing_atom(one) for value in values for one in atoms(value, Plumbing))
        return any(map(self.is_gone, values))

    def _has_plumbing(self, value: Value) -> bool:
        is_feed = not self.plain_dicts.isdisjoint(value)
        return is_feed or any(map(self.is_plumbing_atom, leaves(self._followed(value))))

    def leaving(self, value: Value) -> list[Origin]:
        """The iterators and queues that cross a boundary where this value did."""
        return origins_in(tuple(atom for atom in leaves(self._followed(value)) if self.is_gone((atom,))))

    def active_callees(self, frame: Frame, node: ast.AST) -> list[Frame]:
        return [callee for callee in frame.callees.get(node, ()) if callee.scope in self.active]

    def calls_active(self, node: ast.AST) -> bool:
        return any(callee.scope in self.active for callee in self.facts.callees(node))
