"""The steps by which tensors arrive on the far side of a boundary.

A take from the stream that arrives yields them. In `Form.FUNCTION`, a call follows the takes and the feeds.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.flow import forms
from migrate_tfdata.flow.boundaries.passages import Passage
from migrate_tfdata.flow.facts import last_time, quoted
from migrate_tfdata.flow.graph import Boundary, Call, Crossing, Form, Function, Take, Use, Wire
from migrate_tfdata.flow.slices import ONE_TENSOR, Slice, Taken

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder


class Receiver:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts = builder, builder.facts
        self.steps, self.boundaries = builder.steps, builder.boundaries
        self._takes: dict[tuple[Crossing, ast.AST], list[Take]] = {}
        self._calls: dict[tuple[Crossing, ast.AST], Call] = {}
        self._unnamed: dict[ast.AST, Wire] = {}

    def parameter(self, piece: Slice, frame: Frame, parameter: ast.arg) -> None:
        boundary = self.boundaries.of_parameters(frame.scope)
        crossing = _crossing_of(boundary, boundary.receivers[frame.scope.node].index(parameter))
        if crossing is None:
            reason = f"`{parameter.arg}` holds placeholders that cannot be told apart"
            raise self.facts.refusal(parameter, reason, "pass each placeholder by itself")
        self._receive(piece, boundary, crossing, frame, frame.definitions[parameter].site.time)

    def result(self, piece: Slice, frame: Frame, call: ast.AST, slot: int = 0) -> tuple[Wire, ast.expr]:
        """The wire on which a slot of a call's result arrives, and the target that it fills."""
        callee, *others = self.builder.selection.active_callees(frame, call)
        boundary = self.boundaries.of_result(callee.scope)
        crossing = _crossing_of(boundary, slot)
        if crossing is None or others:
            raise self.facts.refusal(call, f"{quoted(call)} returns one of several tensors", ONE_TENSOR)
        self._receive(piece, boundary, crossing, callee, last_time(callee))
        target = boundary.receivers[call][slot]
        assert isinstance(target, ast.expr)
        return self._wire_at(frame, target), target

    def merged(self, piece: Slice, frame: Frame, branching: ast.If) -> None:
        boundary = self.boundaries.of_branches(branching)
        for crossing in boundary.crossings:
            self._receive(piece, boundary, crossing, frame, self.facts.end_time(frame, branching))

    def _wire_at(self, frame: Frame, target: ast.AST) -> Wire:
        found = frame.definitions.get(target)
        if found and found.variable:
            return self.steps.wire(found)
        return self._unnamed.setdefault(target, Wire(""))

    def _receive(
        self, piece: Slice, boundary: Boundary, crossing: Crossing, inside: Frame, time: int
    ) -> None:
        """Add to a slice the steps that stand for a crossing, on its way into or out of one call."""
        passage = self.boundaries.passage(boundary, inside)
        sent, far, receiver = passage.slices[crossing], passage.far, passage.receiver
        assert far and receiver
        if (crossing, receiver) not in self._takes:
            self._make_steps(boundary, crossing, passage)
        piece.received_risks |= sent.use.risks
        takes = self._takes[crossing, receiver]
        for take, near, carrier in zip(takes, sent.use.takes, crossing.carriers, strict=True):
            piece.add(take, far, time)
            source, element = sent.taken[near].source, sent.taken[near].element
            if crossing.form is not Form.FUNCTION:
                element = sent.values[0] if len(sent.values) == 1 else forms.element_of(sent)
            holding = self.builder.streams.arrived[far, carrier.received[receiver]] if carrier else None
            piece.taken[take] = Taken(source, element, holding)
        if crossing.form is Form.FUNCTION:
            for feed in sent.use.feeds:
                piece.add_feed(feed, sent.placeholders[feed])
            piece.add(self._calls[crossing, receiver], far, time)

    def _make_steps(self, boundary: Boundary, crossing: Crossing, passage: Passage) -> None:
        sent, far, receiver = passage.slices[crossing], passage.far, passage.receiver
        assert far and receiver
        targets = [boundary.receivers[receiver][slot] for slot in crossing.slots]
        wires = [self._wire_at(far, target) for target in targets]
        takes = [Take(receiver, far.scope, [Wire("")], near.element) for near in sent.use.takes]
        for take in takes:
            take.spelled = targets
        self._takes[crossing, receiver] = takes
        if crossing.form is Form.FUNCTION:
            arguments = [take.outputs[0] for take in takes] + [feed.outputs[0] for feed in sent.use.feeds]
            home, body = self.builder.routes.home(far.scope), Use(receiver, far.scope, list(wires))
            function = Function(home, receiver, arguments, body, sent_by=crossing)
            crossing.received[receiver] = function
            self._calls[crossing, receiver] = Call(receiver, function, arguments, wires, targets)
        else:
            (take,) = takes
            take.outputs, take.is_list = wires, forms.is_list(sent)
            if crossing.form is Form.MAPPED:
                take.element = forms.element_of(sent)


def _crossing_of(boundary: Boundary, slot: int) -> Crossing | None:
    return next((crossing for crossing in boundary.crossings if slot in crossing.slots), None)
