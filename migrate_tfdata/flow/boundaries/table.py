"""The boundaries of a graph. Each is made when a slice or a stream first needs it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.flow.boundaries.crossings import Crossings
from migrate_tfdata.flow.boundaries.handovers import hand_over
from migrate_tfdata.flow.boundaries.passages import (
    Passage,
    out_of_branches,
    through_parameters,
    through_result,
)
from migrate_tfdata.flow.graph import Arrival, Boundary
from migrate_tfdata.flow.selection import Origin
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder


class Boundaries:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self._found: dict[tuple[Arrival, ast.AST], Boundary] = {}
        self._passages: dict[Boundary, list[Passage]] = {}
        self._unfinished: set[object] = set()

    def of_parameters(self, scope: Scope) -> Boundary:
        return self._boundary(Arrival.GIVEN, scope.node, lambda: through_parameters(self.selection, scope))

    def of_result(self, scope: Scope) -> Boundary:
        return self._boundary(Arrival.RETURNED, scope.node, lambda: through_result(self.selection, scope))

    def of_branches(self, node: ast.If) -> Boundary:
        return self._boundary(Arrival.MERGED, node, lambda: out_of_branches(self.builder.steps, node))

    def _boundary(
        self, arrival: Arrival, node: ast.AST, find: Callable[[], tuple[Boundary, list[Passage]]]
    ) -> Boundary:
        if (arrival, node) not in self._found:
            with self._working_on((arrival, node), node):
                boundary, passages = find()
                Crossings(self.builder, boundary, passages).add()
            self._found[arrival, node], self._passages[boundary] = boundary, passages
            self.builder.graph.boundaries.append(boundary)
        return self._found[arrival, node]

    @contextmanager
    def _working_on(self, key: object, node: ast.AST) -> Iterator[None]:
        """Refuses what would have to be known in order to work out itself."""
        if key in self._unfinished:
            reason = "this function is given tensors that an earlier call of it made"
            raise self.facts.refusal(node, reason, PASS_DATASETS)
        self._unfinished.add(key)
        yield
        self._unfinished.remove(key)

    def passage(self, boundary: Boundary, inside: Frame) -> Passage:
        """The first way into or out of one call."""
        return next(one for one in self._passages[boundary] if one.inside is inside)

    def unpacked_slot(self, frame: Frame, target: ast.AST) -> tuple[ast.AST, int] | None:
        """The call and the slot, if this target is one of those in `a, b = function()`."""
        statement = self.facts.statement(target)
        if not isinstance(statement, ast.Assign):
            return None
        call = statement.value
        for callee in self.selection.active_callees(frame, call):
            for slot, node in enumerate(self.of_result(callee.scope).receivers.get(call, ())):
                if node is not call and self.facts.is_inside(target, node):
                    return call, slot
        return None

    def holding(self, frame: Frame, origin: Origin) -> Holding | None:
        """The stream that a frame is given or is returned, for an iterator itself or for its handle."""
        selection = self.selection
        if any(origin in selection.leaving(argument.value) for argument in frame.arguments.values()):
            return self._arriving(self.of_parameters(frame.scope), frame, frame, origin)
        for call in frame.callees:
            for callee in selection.active_callees(frame, call):
                if callee.is_direct and origin in selection.leaving(callee.returned):
                    return self._arriving(self.of_result(callee.scope), callee, frame, origin)
        return None

    def _arriving(self, boundary: Boundary, inside: Frame, far: Frame, origin: Origin) -> Holding:
        """If no tensors have brought the stream across yet, it is handed over by itself."""
        arrived, passages = self.builder.streams.arrived, self._passages[boundary]
        own = self.passage(boundary, inside)
        assert own.receiver
        for handover in boundary.handovers:
            holding = arrived[far, handover.received[own.receiver]]
            if origin in holding.origins:
                return holding
        slot = next(
            slot
            for passage in passages
            for slot in sorted(boundary.dropped)
            if passage.inside is inside and origin in self.selection.leaving(passage.value(slot))
        )
        with self._working_on((boundary, slot), own.sender):
            sent = [self._counterpart(passage, slot, own, origin) for passage in passages]
        handover = hand_over(self.builder, boundary, passages, slot, sent)
        return arrived[far, handover.received[own.receiver]]

    def _counterpart(self, passage: Passage, slot: int, model: Passage, origin: Origin) -> Holding:
        """The stream that stands in a slot of this passage where `origin` stands in the model's."""
        theirs, ours = self.selection.leaving(model.value(slot)), self.selection.leaving(passage.value(slot))
        if len(ours) == 1:
            wanted = ours[0]
        elif len(ours) == len(theirs) and origin in theirs:
            wanted = ours[theirs.index(origin)]
        else:
            reason = "this passes on an iterator on some calls only"
            raise self.facts.refusal(passage.sender, reason, PASS_DATASETS)
        return self.builder.streams.find(passage.near, wanted, passage.sender)
