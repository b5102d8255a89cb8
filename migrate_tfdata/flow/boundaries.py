"""What crosses between functions in place of tensors and iterators, and out of the branches of an `if`.

A stream crosses as a dataset, or as a running iterator if a pass goes on across the boundary. Tensors that
are made of its elements cross as a `map` over the dataset. Where no `map` can yield them, the stream crosses
as it is, and beside it a function that makes them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, parameters
from migrate_tfdata.analysis.summary import is_input_fn
from migrate_tfdata.analysis.trace import Definition, Frame
from migrate_tfdata.analysis.values import (
    NONE,
    DataIterator,
    Placeholder,
    Risk,
    Value,
    join,
    leaves,
    risks_of,
    sources_of,
)
from migrate_tfdata.flow import forms
from migrate_tfdata.flow.facts import name_of, own_nodes, quoted, returns_of
from migrate_tfdata.flow.graph import (
    Arrival,
    Boundary,
    Call,
    Crossing,
    Form,
    Function,
    Handover,
    Stream,
    Take,
    Use,
    Wire,
)
from migrate_tfdata.flow.selection import Origin, has_whole_batches, origins_of, placeholder_in
from migrate_tfdata.flow.slices import Result, Slice
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder

_KNOWN_CALLERS = "call it directly, or let it take and return datasets"


@dataclass(eq=False)
class Passage:
    """One way across a boundary, for one chain of calls."""

    near: Frame
    sender: ast.AST
    far: Frame | None
    receiver: ast.AST | None
    inside: Frame
    """The call that is entered or left."""
    results: Sequence[Result | None]
    slices: dict[Crossing, Slice] = field(default_factory=dict)

    def value(self, slot: int) -> Value:
        result = self.results[slot]
        if result is None:
            return ()
        return (
            self.near.values.get(result, ())
            if isinstance(result, ast.expr)
            else join(*(one.value for one in result))
        )


class Boundaries:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self._found: dict[tuple[Arrival, ast.AST], Boundary] = {}
        self._passages: dict[Boundary, list[Passage]] = {}
        self._open: set[object] = set()
        self._steps: dict[object, Take | Call] = {}
        self._wires: dict[ast.AST, Wire] = {}
        self._carriers: dict[Crossing, list[Handover | None]] = {}

    # The three kinds.

    def of_parameters(self, scope: Scope) -> Boundary:
        return self._boundary(Arrival.GIVEN, scope.node, lambda: self._parameters(scope))

    def of_result(self, scope: Scope) -> Boundary:
        return self._boundary(Arrival.RETURNED, scope.node, lambda: self._result(scope))

    def _parameters(self, scope: Scope) -> tuple[Boundary, list[Passage]]:
        function = scope.node
        assert isinstance(function, FUNCTIONS)
        slots = parameters(function.args)
        boundary, passages = Boundary(Arrival.GIVEN, scope, {}, {function: list(slots)}), []
        for frame in self.facts.frames[scope]:
            given = [frame.arguments[slot.arg] for slot in slots]
            gone = [index for index, one in enumerate(given) if self.selection.is_gone(one.value)]
            boundary.dropped.update(gone)
            is_known = (
                frame.is_direct
                and isinstance(frame.call, ast.Call)
                and not (frame.function and frame.function.escapes)
            )
            if gone and not (is_known and all(given[index].node for index in gone)):
                reason = f"`{function.name}` gets graph values from a call that cannot be rewritten"
                raise self.facts.refusal(function, reason, _KNOWN_CALLERS)
            if frame.caller and frame.call and is_known:
                nodes = [one.node for one in given]
                boundary.senders[frame.call] = list(nodes)
                passages.append(Passage(frame.caller, frame.call, frame, function, frame, nodes))
        if boundary.dropped and len(passages) < len(self.facts.frames[scope]):
            reason = (
                f"`{function.name}` takes graph values, and is also called by code that cannot be rewritten"
            )
            raise self.facts.refusal(function, reason, _KNOWN_CALLERS)
        return boundary, passages

    def _result(self, scope: Scope) -> tuple[Boundary, list[Passage]]:
        frames, returns = self.facts.frames[scope], [one for one in returns_of(scope) if one.value]
        boundary, passages = Boundary(Arrival.RETURNED, scope, {}, {}), list[Passage]()
        if not any(self.selection.is_gone(frame.returned) for frame in frames):
            return boundary, passages
        for frame in frames:
            is_for_estimator = not frame.caller and is_input_fn(scope.node)
            if not is_for_estimator and not (frame.caller and frame.is_direct and not scope.is_generator):
                reason = f"`{name_of(scope)}` returns graph values to code that is not in sight"
                raise self.facts.refusal(scope.node, reason, "return the dataset from it")
        targets = {frame.call: self._unpacking(frame.call) for frame in frames if frame.call}
        lengths = {len(found or ()) for found in targets.values()}
        lengths |= {
            len(one.value.elts) if isinstance(one.value, (ast.Tuple, ast.List)) else -1 for one in returns
        }
        is_unpacked = len(lengths) == 1 and bool(targets) and all(targets.values())
        boundary.receivers = {
            call: list(found) if is_unpacked and found else [call] for call, found in targets.items()
        }
        for statement in returns:
            assert statement.value
            slots = list(ast.iter_child_nodes(statement.value))[:-1] if is_unpacked else [statement.value]
            results = [slot for slot in slots if isinstance(slot, ast.expr)]
            boundary.senders[statement] = list(results)
            for frame in frames:
                passages.append(Passage(frame, statement, frame.caller, frame.call, frame, results))
                gone = (index for index, slot in enumerate(results) if self.selection.is_gone_node(slot))
                boundary.dropped.update(gone)
        for call in boundary.receivers:
            if any(self._carries_data(passage) for passage in passages) and not self.facts.is_unconditional(
                call
            ):
                reason = f"{quoted(call)} makes tensors inside an expression that may run any number of times"
                raise self.facts.refusal(call, reason, "give that call a statement of its own")
        return boundary, passages

    def _carries_data(self, passage: Passage) -> bool:
        return any(self.selection.leaving(passage.value(slot)) for slot in range(len(passage.results)))

    def _unpacking(self, call: ast.AST) -> list[ast.expr] | None:
        match self.facts.parent(call):
            case ast.Assign(targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)]):
                return None if any(isinstance(one, ast.Starred) for one in targets) else targets
        return None

    def _merge(self, branching: ast.If) -> tuple[Boundary, list[Passage]]:
        facts, scope = self.facts, self.facts.scope(branching)
        leaving = [
            node
            for node in own_nodes([branching])
            if self.selection.is_lazy(facts.defined_value(node))
            and facts.definitions[node][0].variable
            and any(not facts.is_inside(read, branching) for read in facts.readers.get(node, ()))
        ]
        leaving.sort(key=lambda node: facts.definitions[node][0].site.time)
        firsts = {self.builder.wire(facts.definitions[node][0]): node for node in leaving}
        boundary = Boundary(
            Arrival.MERGED, scope, {}, {branching: list(firsts.values())}, set(range(len(firsts)))
        )
        branches: dict[int, list[ast.AST]] = {}
        for node in leaving:
            branches.setdefault(id(facts.block(facts.statement(self.builder.ops.unit(node)[0]))), []).append(
                node
            )
        passages = []
        for nodes in branches.values():
            sender = facts.block(facts.statement(self.builder.ops.unit(nodes[-1])[0]))[-1]
            boundary.senders[sender] = [None] * len(firsts)
            for frame in facts.frames[scope]:
                own = [frame.definitions[node] for node in nodes if node in frame.definitions]
                results = [[one for one in own if self.builder.wire(one) is wire] for wire in firsts]
                if not all(results) or not all(
                    isinstance(one, (ast.If, ast.With))
                    for one in facts.ancestors(sender)
                    if facts.is_inside(one, branching)
                ):
                    reason = (
                        "the branches of this `if` do not each make the same tensors from data of their own"
                    )
                    raise facts.refusal(
                        branching, reason, "choose a dataset in the branches, and read it after them"
                    )
                passages.append(Passage(frame, sender, frame, branching, frame, results))
        return boundary, passages

    # What crosses.

    @contextmanager
    def _working_on(self, key: object, node: ast.AST) -> Iterator[None]:
        if key in self._open:
            reason = "this function is given tensors that an earlier call of it made"
            raise self.facts.refusal(node, reason, PASS_DATASETS)
        self._open.add(key)
        yield
        self._open.remove(key)

    def _boundary(
        self, arrival: Arrival, node: ast.AST, find: Callable[[], tuple[Boundary, list[Passage]]]
    ) -> Boundary:
        if (arrival, node) not in self._found:
            with self._working_on((arrival, node), node):
                boundary, passages = find()
                self._passages[boundary] = passages
                self._check_slots(boundary, passages)
                self._add_crossings(boundary, passages)
            self._found[arrival, node] = boundary
            self.builder.graph.boundaries.append(boundary)
        return self._found[arrival, node]

    def _check_slots(self, boundary: Boundary, passages: list[Passage]) -> None:
        for passage, slot in ((passage, slot) for passage in passages for slot in boundary.dropped):
            value, result = passage.value(slot), passage.results[slot]
            if not all(atom in NONE or self.selection.is_gone((atom,)) for atom in leaves(value)):
                node = result if isinstance(result, ast.expr) else passage.sender
                reason = f"{quoted(node)} holds tensors together with other values, or only on some calls"
                raise self.facts.refusal(node, reason, "pass the tensors apart from the other values")

    def _add_crossings(self, boundary: Boundary, passages: list[Passage]) -> None:
        groups: dict[object, list[int]] = {}
        for slot in sorted(boundary.dropped):
            values = [passage.value(slot) for passage in passages]
            tensors = [
                (atom,) for value in values for atom in leaves(value) if self.selection.is_lazy_atom(atom)
            ]
            if not all(map(placeholder_in, tensors)) and self._is_wanted(boundary, slot):
                roots = (forms.roots_of(sources_of(value)) for value in values)
                groups.setdefault((*roots, self._optional_risks(join(*values))), []).append(slot)
        for slots in groups.values():
            crossing = Crossing(slots, Form.FUNCTION, {})
            boundary.crossings.append(crossing)
            for passage in passages:
                results = [
                    result
                    for slot in slots
                    if (result := passage.results[slot]) and passage.value(slot) != NONE
                ]
                if len(results) < len(slots):
                    reason = "this passes tensors on some calls only"
                    raise self.facts.refusal(passage.sender, reason, PASS_DATASETS)
                passage.slices[crossing] = Slice(self.builder, passage.near, passage.sender, results)
                passage.slices[crossing].check_roots()
        for crossing in boundary.crossings:
            self._settle(boundary, crossing, passages)

    def _optional_risks(self, value: Value) -> frozenset[Risk]:
        """What some run of the same elements does without. That has to cross by itself."""
        runs = (
            run
            for origin in origins_of(sources_of(value))
            for run in self.builder.readers.runs.get(origin, ())
        )
        risks = frozenset(
            risk for risk in risks_of(value) if not (risk.needs_whole_batches and has_whole_batches(value))
        )
        return frozenset[Risk]().union(*(risks - risks_of(run.fetches.value) for run in runs))

    def _is_wanted(self, boundary: Boundary, slot: int) -> bool:
        targets = [slots[slot] for slots in boundary.receivers.values()]
        parts = [part for target in targets for part in ast.walk(target)]
        return not targets or any(isinstance(part, ast.Call) or self.builder.is_read(part) for part in parts)

    def _settle(self, boundary: Boundary, crossing: Crossing, passages: list[Passage]) -> None:
        slices = [passage.slices[crossing] for passage in passages]
        if any(feed.placeholder is None for one in slices for feed in one.use.feeds):
            reason = "this dataset gets values from the graph, and its iterator is made in another function"
            raise self.facts.refusal(
                passages[0].sender, reason, "make the iterator where the dataset is built"
            )
        if len({(len(one.use.takes), *one.use.feeds) for one in slices}) > 1:
            reason = "the tensors that cross here are made of other iterators or placeholders each time"
            raise self.facts.refusal(passages[0].sender, reason, PASS_DATASETS)
        carriers: list[Handover | None] = []
        for index in range(len(slices[0].use.takes)):
            held = [one.holdings[one.use.takes[index]] for one in slices]
            holdings = [one for one in held if isinstance(one, Holding)]
            is_held = len(holdings) == len(held)
            carriers.append(self._handover(boundary, crossing.slots[0], holdings) if is_held else None)
        self._carriers[crossing] = carriers
        others = (
            one.slices[other] for one in passages for other in boundary.crossings if other is not crossing
        )
        shared = {holding for one in others for holding in one.holdings.values()}
        is_alone = len(carriers) == 1 and not any(
            shared.intersection(one.holdings.values()) for one in slices
        )
        if all(map(forms.is_whole_element, slices)):
            crossing.form = Form.SAME
        elif (
            is_alone and carriers[0] and not carriers[0].is_running and all(map(forms.can_be_mapped, slices))
        ):
            crossing.form, carriers[0].crossing = Form.MAPPED, crossing
            for stream in carriers[0].received.values():
                stream.mapped_by, stream.element = crossing, forms.element_of(slices[0])
        elif boundary.arrival is Arrival.MERGED or not boundary.receivers:
            reason = "these tensors are not made from the elements of one dataset alone"
            raise self.facts.refusal(passages[0].sender, reason, "choose a dataset here, and read it later")
        for sender in boundary.senders:
            crossing.senders[sender] = self.builder.use(
                [one.slices[crossing] for one in passages if one.sender is sender], reads=False
            )

    def _handover(self, boundary: Boundary, slot: int, holdings: list[Holding]) -> Handover:
        """`holdings` has the near side of each passage."""
        passages, streams = self._passages[boundary], self.builder.streams
        near = [
            streams.nearest(one.near, holding, one.sender)
            for one, holding in zip(passages, holdings, strict=True)
        ]
        senders = {}
        for passage, holding in zip(passages, near, strict=True):
            reading = streams.reading(passage.near, holding, passage.sender)
            if senders.setdefault(passage.sender, reading) != reading:
                reason = "this passes on another iterator for each of its callers"
                raise self.facts.refusal(passage.sender, reason, PASS_DATASETS)
        if known := next((one for one in boundary.handovers if one.senders == senders), None):
            return known
        is_running = any(
            forms.goes_on_across(self.builder, boundary.arrival, passage.inside, holding)
            for passage, holding in zip(passages, near, strict=True)
        )
        handover = Handover(slot, senders, is_running=is_running)
        boundary.handovers.append(handover)
        before = list(dict.fromkeys(holding.stream for holding in near))
        if len({(one.is_built, one.has_dataset) for one in before}) > 1 and not is_running:
            reason = "only some of the datasets that cross here are built anew for each pass"
            raise self.facts.refusal(passages[0].sender, reason, PASS_DATASETS)
        for passage in (one for one in passages if one.far and one.receiver):
            assert passage.far and passage.receiver
            if passage.receiver not in handover.received:
                node = (
                    boundary.receivers[passage.receiver][slot]
                    if boundary.arrival is Arrival.GIVEN
                    else passage.receiver
                )
                stream = Stream(
                    self.builder.routes.home(passage.far.scope), boundary.arrival, node, before=before
                )
                stream.is_running, stream.is_built = is_running, before[0].is_built and not is_running
                stream.mapped_by, stream.element = before[0].mapped_by, join(*(one.element for one in before))
                stream.is_batched = all(one.is_batched for one in before)
                handover.received[passage.receiver] = stream
                self.builder.graph.streams.append(stream)
            same_way = [
                holding
                for other, holding in zip(passages, near, strict=True)
                if other.inside is passage.inside
            ]
            streams.hold(passage.far, handover.received[passage.receiver], list(dict.fromkeys(same_way)))
        for passage, holding in zip(passages, near, strict=True):
            if is_running:
                self.builder.lent.append((passage.near, passage.inside, holding))
        return handover

    # The far side.

    def holding(self, frame: Frame, origin: Origin) -> Holding | None:
        """The stream that a frame is given or is returned, for an iterator itself or for its handle."""
        ways: list[tuple[Callable[[Scope], Boundary], Frame]] = []
        if any(origin in self.selection.leaving(argument.value) for argument in frame.arguments.values()):
            ways.append((self.of_parameters, frame))
        called = (callee for callees in frame.callees.values() for callee in callees if callee.is_direct)
        ways += [
            (self.of_result, one)
            for one in called
            if one.scope in self.selection.active and origin in self.selection.leaving(one.returned)
        ]
        for find, inside in ways[:1]:
            boundary = find(inside.scope)
            passages = self._passages[boundary]
            own = next(one for one in passages if one.inside is inside)
            assert own.receiver
            for handover in boundary.handovers:
                holding = self.builder.streams.holdings[frame, handover.received[own.receiver]]
                if origin in holding.origins:
                    return holding
            slot = next(
                slot
                for one in passages
                if one.inside is inside
                for slot in sorted(boundary.dropped)
                if origin in self.selection.leaving(one.value(slot))
            )
            with self._working_on((boundary, slot), own.sender):
                near = [self._sent(one, slot, own, origin) for one in passages]
            return self.builder.streams.holdings[
                frame, self._handover(boundary, slot, near).received[own.receiver]
            ]
        return None

    def _sent(self, passage: Passage, slot: int, model: Passage, origin: Origin) -> Holding:
        """The stream that stands in a slot of this passage where `origin` stands in the model's."""
        theirs, ours = self.selection.leaving(model.value(slot)), self.selection.leaving(passage.value(slot))
        if len(theirs) != len(ours) or origin not in theirs:
            theirs = ours = ours[:1] if len(ours) == 1 else []
        if not ours:
            reason = "this passes on an iterator on some calls only"
            raise self.facts.refusal(passage.sender, reason, PASS_DATASETS)
        wanted = ours[theirs.index(origin)] if origin in theirs else ours[0]
        return self.builder.streams.find(passage.near, wanted, passage.sender)

    def receive_parameter(self, piece: Slice, frame: Frame, parameter: ast.arg) -> None:
        boundary = self.of_parameters(frame.scope)
        slots = boundary.receivers[frame.scope.node]
        for crossing in (
            one for one in boundary.crossings if parameter in (slots[slot] for slot in one.slots)
        ):
            wires = [self.builder.wire(frame.definitions[slots[slot]]) for slot in crossing.slots]
            self._receive(
                piece, boundary, crossing, frame, frame, wires, frame.definitions[parameter].site.time
            )
            return
        reason = f"`{parameter.arg}` holds placeholders that cannot be told apart"
        raise self.facts.refusal(parameter, reason, "pass each placeholder by itself")

    def receive_result(self, piece: Slice, frame: Frame, call: ast.AST) -> Wire:
        return self.receive_slot(piece, frame, call, 0)[0]

    def receive_slot(self, piece: Slice, frame: Frame, call: ast.AST, slot: int) -> tuple[Wire, ast.expr]:
        """The wire on which a slot of a call's result arrives, and the target that it fills."""
        callees = self.selection.active_callees(frame, call)
        boundary = self.of_result(callees[0].scope)
        crossing = next((one for one in boundary.crossings if slot in one.slots), None)
        if crossing is None or len(callees) > 1:
            reason = f"{quoted(call)} returns one of several tensors"
            raise self.facts.refusal(call, reason, "give each run one fixed set of tensors")
        wires = [self._wire_at(frame, boundary.receivers[call][index]) for index in crossing.slots]
        last = max(
            (site.time for inner in callees[0].below() for site in inner.statements.values()), default=0
        )
        self._receive(piece, boundary, crossing, frame, callees[0], wires, last)
        target = boundary.receivers[call][slot]
        assert isinstance(target, ast.expr)
        return wires[crossing.slots.index(slot)], target

    def _wire_at(self, frame: Frame, target: ast.AST) -> Wire:
        found: Definition | None = frame.definitions.get(target)
        if found and found.variable:
            return self.builder.wire(found)
        return self._wires.setdefault(target, Wire(""))

    def receive_merged(self, piece: Slice, frame: Frame, branching: ast.If) -> None:
        boundary = self._boundary(Arrival.MERGED, branching, lambda: self._merge(branching))
        nodes = boundary.receivers[branching]
        for crossing in boundary.crossings:
            wires = [self.builder.wire(frame.definitions[nodes[slot]]) for slot in crossing.slots]
            self._receive(
                piece, boundary, crossing, frame, frame, wires, self.builder.end_time(frame, branching, None)
            )

    def _receive(
        self,
        piece: Slice,
        boundary: Boundary,
        crossing: Crossing,
        frame: Frame,
        inside: Frame,
        wires: list[Wire],
        time: int,
    ) -> None:
        passage = next(one for one in self._passages[boundary] if one.inside is inside)
        sent, receiver = passage.slices[crossing], passage.receiver
        assert receiver
        takes, spelled = [], [boundary.receivers[receiver][slot] for slot in crossing.slots]
        piece.received_risks |= sent.use.risks
        for index, handover in enumerate(self._carriers[crossing]):
            near = sent.use.takes[index]
            is_direct = crossing.form is not Form.FUNCTION
            element = forms.element_of(sent) if crossing.form is Form.MAPPED else near.element
            new = Take(
                receiver,
                frame.scope,
                wires if is_direct else [Wire("")],
                element,
                forms.is_list(sent) and is_direct,
            )
            new.spelled = spelled
            take = self._steps.setdefault((crossing, receiver, index), new)
            assert isinstance(take, Take)
            takes.append(take)
            piece.add(take, frame, time)
            whole = sent.values[0] if len(sent.values) == 1 else forms.element_of(sent)
            piece.elements[take] = whole if is_direct else sent.elements[near]
            held, piece.taken[take] = sent.holdings[near], sent.taken[near]
            assert handover or isinstance(held, DataIterator)
            piece.holdings[take] = (
                self.builder.streams.holdings[frame, handover.received[receiver]] if handover else held
            )
        if crossing.form is Form.FUNCTION:
            placeholders: list[Placeholder] = [sent.placeholders[feed] for feed in sent.use.feeds]
            arguments = [step.outputs[0] for step in (*takes, *map(piece.feed, placeholders))]
            function = Function(
                self.builder.routes.home(frame.scope),
                receiver,
                arguments,
                Use(receiver, frame.scope, list(wires)),
                sent_by=crossing,
            )
            function = crossing.received.setdefault(receiver, function)
            piece.add(
                self._steps.setdefault(
                    (crossing, receiver), Call(receiver, function, arguments, wires, spelled)
                ),
                frame,
                time,
            )

    def unpacked_slot(self, frame: Frame, target: ast.AST) -> tuple[ast.AST, int] | None:
        """The call and the slot, if this target is one of those in `a, b = function()`."""
        statement = self.facts.statement(target)
        call = statement.value if isinstance(statement, ast.Assign) else None
        for callee in self.selection.active_callees(frame, call) if call else ():
            assert call
            for slot, node in enumerate(self.of_result(callee.scope).receivers.get(call, ())):
                if node is not call and self.facts.is_inside(target, node):
                    return call, slot
        return None
