"""How each frame gets at an iterator.

An iterator crosses a call as a dataset, if the far side starts it, or else as a running cursor. Where only
tensors made from its elements cross, the dataset is mapped to yield just those.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from enum import Enum, auto

from migrate_tfdata.analysis.interpreter.containers import exact_items
from migrate_tfdata.analysis.passes import Pass, passes_of, readers_of
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.trace import Definition, Frame, Run, Site, Start
from migrate_tfdata.analysis.values import (
    Container,
    DataIterator,
    Effect,
    Instance,
    IteratorKind,
    Pull,
    Tensor,
    Value,
    atoms,
    in_order,
    join,
    leaves,
    sources_of,
)
from migrate_tfdata.edits.lowering.context import Lowering, iterators_in, pulled_tensors, refuse
from migrate_tfdata.edits.lowering.reach import spell_object


class Via(Enum):
    CREATED = auto()
    RETURNED = auto()
    GIVEN = auto()


@dataclass(eq=False)
class Port:
    iterator: DataIterator
    frame: Frame
    via: Via
    node: ast.AST
    """The call that makes or returns the iterator, or the parameter that brings it."""
    other: Port | None = None
    """The port on the other side of that call."""
    is_running: bool = False
    """It arrives as a cursor, not as a dataset."""
    starts_at_entry: bool = False
    mapping: Port | None = None
    """The port at which the elements last changed shape, if they are not the iterator's own."""
    yields: list[Value] = field(default_factory=list)
    """The values that a mapped element is made of."""
    slots: list[str] = field(default_factory=list)
    """The parameters that a mapped or whole element fills."""
    store: Definition | None = None
    """Where the frame keeps it on an object or in a global, for other frames to use."""

    @property
    def holder(self) -> Instance | None:
        owner = self.store.variable.owner if self.store and self.store.variable else None
        return owner if isinstance(owner, Instance) else None

    @property
    def home(self) -> Frame:
        owner = self.store.variable.owner if self.store and self.store.variable else None
        return owner if isinstance(owner, Frame) else self.frame


class Ports:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering, self.trace = lowering, lowering.trace
        self.passes = passes_of(self.trace)
        self.own: dict[tuple[Frame, DataIterator], Port] = {}
        self.outermost: dict[DataIterator, Port] = {}

    def passes_for(self, iterator: DataIterator) -> list[Pass]:
        return [one for one in self.passes if one.iterator is iterator]

    def passes_before(self, run: Run, iterator: DataIterator) -> list[Pass]:
        """The passes that a run may be part of."""
        starts = atoms(run.reads[iterator], Start)
        if iterator.kind is IteratorKind.ONE_SHOT:
            return [one for one in self.passes_for(iterator) if one.session in run.sessions]
        is_inside = (
            run.site.frame in iterator.site.frame.callers() or iterator.site.frame in run.site.frame.callers()
        )
        if not is_inside and any(start.site == iterator.site for start in starts):
            return self.passes_for(iterator)
        return [one for one in self.passes_for(iterator) if any(one.site == start.site for start in starts)]

    def follow_returns(self, iterator: DataIterator) -> None:
        frame = iterator.site.frame
        port = self._add(Port(iterator, frame, Via.CREATED, iterator.site.node))
        while not port.store and frame.caller and iterator in iterators_in(frame.returned):
            if not frame.is_direct or frame.scope.is_generator or frame.call is None:
                raise refuse(
                    frame, None, "an iterator or its tensors go to a caller that cannot be rewritten"
                )
            inside = set(frame.below())
            users = [run for run in self.trace.runs if iterator in run.reads or iterator in run.starts]
            is_running = port.is_running or any(run.site.frame in inside for run in users)
            outer = Port(iterator, frame.caller, Via.RETURNED, frame.call, port, is_running)
            outer.yields = self.returned_tensors(frame, iterator)
            outer.mapping = port.mapping if _is_whole(port, outer.yields) else outer
            port, frame = self._add(outer), frame.caller
        self.outermost[iterator] = port

    def returned_tensors(self, frame: Frame, iterator: DataIterator) -> list[Value]:
        slots = exact_items(frame.returned) if self.is_unpacked(frame) else None
        return [slot for slot in slots or [frame.returned] if pulled_tensors(slot, iterator)]

    def is_unpacked(self, frame: Frame) -> bool:
        """Whether the frame returns `a, b, c` to a caller that writes `a, b, c = ...`."""
        assert frame.caller
        statement = frame.caller.module.syntax.parents.get(frame.call or frame.scope.node)
        if not (isinstance(statement, ast.Assign) and len(statement.targets) == 1):
            return False
        tuples = [statement.targets[0], *(node.value for node in returns_of(frame))]
        lengths = {len(node.elts) if isinstance(node, (ast.Tuple, ast.List)) else None for node in tuples}
        return (
            len(lengths) == 1
            and None not in lengths
            and len(tuples) == 2
            and exact_items(frame.returned) is not None
        )

    def _add(self, port: Port) -> Port:
        stores = (
            found
            for found in port.frame.definitions.values()
            if found.variable and found.variable.owner is not port.frame
        )
        port.store = next((found for found in stores if port.iterator in iterators_in(found.value)), None)
        self.own[port.frame, port.iterator] = port
        return port

    def find(self, frame: Frame, iterator: DataIterator, at: ast.AST) -> Port:
        if port := self.own.get((frame, iterator)):
            return port
        given = {
            name: argument.value
            for name, argument in frame.arguments.items()
            if iterator in iterators_in(argument.value)
        }
        captured = join(*(frame.values.get(node, ()) for node in frame.captured))
        gives_tensors = bool(pulled_tensors(join(*given.values()), iterator)) and not pulled_tensors(
            captured, iterator
        )
        if given and (gives_tensors or iterator not in iterators_in(captured)):
            return self._give(frame, iterator, given)
        for outer in frame.closures():
            if outer is not frame and self._has_access(outer, iterator):
                return self.find(outer, iterator, outer.scope.node)
        for found in [port for port in self.own.values() if port.iterator is iterator and not port.holder]:
            if not found.home.function or found.home in frame.closures():
                return found
        for definition in self._stores(iterator):
            assert definition.variable
            if spell_object(frame, definition.variable.owner, at) and definition.site.frame is not frame:  # type: ignore[arg-type]
                return self.find(definition.site.frame, iterator, definition.site.node)
        if given:
            return self._give(frame, iterator, given)
        raise refuse(frame, at, "the iterator that this needs is out of reach here")

    def _has_access(self, frame: Frame, iterator: DataIterator) -> bool:
        is_given = any(iterator in iterators_in(argument.value) for argument in frame.arguments.values())
        return (frame, iterator) in self.own or is_given

    def _stores(self, iterator: DataIterator) -> list[Definition]:
        return [
            definition
            for variable, definitions in self.lowering.definitions.items()
            if isinstance(variable.owner, Instance)
            for definition in definitions
            if iterator in iterators_in(definition.value)
            and self._has_access(definition.site.frame, iterator)
        ]

    def _give(self, frame: Frame, iterator: DataIterator, given: dict[str, Value]) -> Port:
        assert frame.function
        if not frame.is_direct or frame.caller is None or frame.call is None:
            raise refuse(
                frame, None, "an iterator or its tensors come from a caller that cannot be rewritten"
            )
        names = [name for name, value in given.items() if iterators_in(value) == [iterator]]
        if not names:
            raise refuse(frame, None, "one parameter brings the tensors of several iterators")
        outer = self.find(frame.caller, iterator, frame.call)
        port = self._add(Port(iterator, frame, Via.GIVEN, frame.scope.bindings[names[0]][0], outer))
        port.node = min(frame.scope.bindings[names[0]], key=position)
        users = self._users(port)
        passes = self.passes_for(iterator)
        if not any(one.site.frame in users for one in passes):
            port.starts_at_entry = all(self._is_exclusive(other, names[0]) for other in frame.function.frames)
            port.is_running = not port.starts_at_entry
        if (
            port.is_running
            and (port.store or frame.scope.is_generator)
            and _restarts(iterator, passes, frame)
        ):
            raise refuse(frame, None, "it keeps an iterator that its caller starts again")

        slots = [name for name in given if pulled_tensors(given[name], iterator)]
        values = [given[name] for name in slots]
        port.mapping = outer.mapping
        if slots and _is_whole(outer, values):
            port.slots = slots
        elif (
            slots
            and not port.is_running
            and iterator.kind is not IteratorKind.FROM_STRUCTURE
            and is_mappable(iterator, values)
        ):
            port.slots, port.mapping, port.yields = slots, port, values
        return port

    def _users(self, port: Port) -> set[Frame]:
        methods = [frame for frame in self.trace.frames if port.holder and frame.receiver is port.holder]
        return {inner for frame in (port.frame, *methods) for inner in frame.below()}

    def _is_exclusive(self, frame: Frame, parameter: str) -> bool:
        """Whether each call reads a pass of its own, so that the callee may as well start it."""
        iterators = iterators_in(frame.arguments[parameter].value)
        if len(iterators) != 1 or iterators[0].kind is IteratorKind.FROM_STRUCTURE:
            return False
        iterator = iterators[0]
        users = self._users(
            self.own.get((frame, iterator)) or Port(iterator, frame, Via.GIVEN, frame.scope.node)
        )
        inside = [run for run in readers_of(self.trace, iterator) if run.site.frame in users]
        passes = {one for run in inside for one in self.passes_before(run, iterator)}
        outside = {
            one
            for run in readers_of(self.trace, iterator)
            if run not in inside
            for one in self.passes_before(run, iterator)
        }
        outermost = self.outermost[iterator]
        is_plain = not any(dataset.sources for dataset in iterator.datasets) and not outermost.is_running
        return (
            is_plain
            and not passes & outside
            and not any(entry_of(frame).repeats_within(one.site) for one in passes)
        )


def entry_of(frame: Frame) -> Site:
    return next(iter(frame.definitions.values())).site


def returns_of(frame: Frame) -> list[ast.Return]:
    pending, found = list(ast.iter_child_nodes(frame.scope.node)), []
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Return):
            found.append(node)
        elif node not in frame.module.syntax.scopes.by_node:
            pending += ast.iter_child_nodes(node)
    return sorted(found, key=position)


def _restarts(iterator: DataIterator, passes: list[Pass], frame: Frame) -> bool:
    return len(passes) > 1 or any(
        one.site.repeats_within(iterator.site) or one.site.time > entry_of(frame).time for one in passes
    )


def _is_whole(port: Port, slots: list[Value]) -> bool:
    """Whether the slots are the very element that the port yields, or its parts in order."""
    pulls = in_order(sources_of(join(*slots)), Pull)
    if not slots:
        return True
    if (
        port.mapping
        or len(pulls) != 1
        or any(atom.changed_at for slot in slots for atom in _containers(slot))
    ):
        return False
    element = pulls[0].element
    return slots == [element] or (len(slots) > 1 and slots == exact_items(element))


def _containers(value: Value) -> list[Container]:
    """At any depth."""
    found = dict.fromkeys(atoms(value, Container))
    pending = list(found)
    for container in pending:
        inner = [one for one in atoms(container.members(), Container) if one not in found]
        found.update(dict.fromkeys(inner))
        pending += inner
    return pending


def is_mappable(iterator: DataIterator, slots: list[Value]) -> bool:
    """Whether a `map` over the iterator's dataset can yield these values."""
    everything = join(*slots)
    sources = {one for one in sources_of(everything) if not (iterator.is_moving and isinstance(one, Effect))}
    pulls = in_order(sources, Pull)
    nested = [
        atom
        for slot in slots
        for atom in _containers(
            slot if len(slots) > 1 else join(*(c.members() for c in atoms(slot, Container)))
        )
    ]
    return (
        len(sources) == len(pulls) >= 1
        and all(pull.iterator is iterator for pull in pulls)
        and all(atom.kind in ("tuple", "dict") for atom in nested)
        and all(atom.kind in ("tuple", "dict", "list") for atom in atoms(everything, Container))
        and not (iterator.kind.is_structure_only and any(last.sources for last in iterator.datasets))
        and bool(atoms(leaves(everything), Tensor))
    )
