"""Which stream each call of a function holds for an iterator or a queue."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import DataIterator, Dequeue, Handle, Pull, atoms
from migrate_tfdata.flow.facts import quoted
from migrate_tfdata.flow.graph import Arrival, Reading, Stream
from migrate_tfdata.flow.selection import Origin, is_from_handle

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder

PASS_DATASETS = "pass the dataset to the function that reads it, and make the iterator there"
_OUT_OF_REACH = "the iterator that this needs is out of reach here"


@dataclass(eq=False)
class Holding:
    """A stream in one call of its function."""

    frame: Frame
    stream: Stream
    origins: list[Origin]
    before: list[Holding] = field(default_factory=list)
    """For a stream that arrives, those that may be sent."""

    @property
    def is_choice(self) -> bool:
        """Which of several streams arrives is known only at run time."""
        return len(self.before) > 1 or any(one.is_choice for one in self.before)

    @property
    def is_merged(self) -> bool:
        """It has come out of an `if`, whose branches each take from it."""
        return self.stream.arrival is Arrival.MERGED or any(one.is_merged for one in self.before)

    def roots(self) -> list[Holding]:
        """Those whose iterator this one reads."""
        if not self.stream.is_running:
            return [self]
        return [root for one in self.before for root in one.roots()]


class Loan(NamedTuple):
    """A running iterator crosses a boundary."""

    lender: Frame
    inside: Frame
    """The call that it enters or leaves."""
    holding: Holding


class Streams:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.routes = builder, builder.facts, builder.routes
        self.arrived: dict[tuple[Frame, Stream], Holding] = {}
        self.loans: list[Loan] = []

    def hold(self, frame: Frame, stream: Stream, before: list[Holding]) -> None:
        origins = list(dict.fromkeys(origin for one in before for origin in one.origins))
        self.arrived.setdefault((frame, stream), Holding(frame, stream, origins, before))

    def loans_of(self, holding: Holding) -> list[Loan]:
        return [loan for loan in self.loans if loan.holding is holding]

    def taken_from(self, frame: Frame, node: ast.AST, source: Pull | Dequeue) -> Holding | None:
        """None for a take from a string handle."""
        if isinstance(source, Dequeue):
            return self.builder.made(source)
        if is_from_handle(source.iterator):
            return None
        assert isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        return self.denoted_by(frame, node.func.value)

    def denoted_by(self, frame: Frame, node: ast.AST) -> Holding:
        """For an expression that gives an iterator or a handle."""
        value = frame.values.get(node, ())
        iterators = [*atoms(value, DataIterator), *(handle.iterator for handle in atoms(value, Handle))]
        holdings = {self.find(frame, iterator, node) for iterator in iterators}
        if len(holdings) != 1:
            reason = f"{quoted(node)} is one of several iterators, chosen at run time"
            raise self.facts.refusal(node, reason, "choose between the datasets, and make one iterator")
        (holding,) = holdings
        if holding.stream.mapped_by:
            reason = "this iterator reaches this function both by itself and through tensors made from it"
            raise self.facts.refusal(node, reason, PASS_DATASETS)
        if self._is_from_earlier_turn(frame, node):
            reason = f"{quoted(node)} is an iterator from an earlier turn of the loop"
            raise self.facts.refusal(node, reason, "make the iterator in the turn that reads it")
        return holding

    def _is_from_earlier_turn(self, frame: Frame, read: ast.AST) -> bool:
        sites = (found.site for found in frame.reaching.get(read, ()) if atoms(found.value, DataIterator))
        own = (site for site in sites if site.frame is frame and not isinstance(site.node, ast.arg))
        return any(site.time > self.facts.site(frame, read).time for site in own)

    def find(self, frame: Frame, origin: Origin, at: ast.AST) -> Holding:
        """The nearest holding: the frame's own, or that of a frame whose variables it can reach."""
        for outer in frame.closures():
            if holding := self._own(outer, origin):
                return holding
        frames = self.builder.selection.active_frames
        keepers = [one for one in frames if one is not frame and self.routes.keeper(one)]
        modules = [one for one in frames if isinstance(one.scope.node, ast.Module)]
        for other in (*keepers, *modules):
            if self.routes.between(frame, other, at) and (holding := self._own(other, origin)):
                return holding
        raise self.facts.refusal(at, _OUT_OF_REACH, PASS_DATASETS)

    def _own(self, frame: Frame, origin: Origin) -> Holding | None:
        if origin.site.frame is frame:
            return self.builder.made(origin)
        return self.builder.boundaries.holding(frame, origin)

    def reading(self, frame: Frame, holding: Holding, at: ast.AST) -> Reading:
        """How code at some node reaches a stream. The stream notes what that asks of its variables."""
        route = self.routes.between(frame, holding.frame, at)
        if route is None:
            raise self.facts.refusal(at, _OUT_OF_REACH, PASS_DATASETS)
        holding.stream.is_stored |= route.is_stored
        holding.stream.is_read_elsewhere |= frame.scope is not holding.frame.scope
        return Reading(holding.stream, route)

    def nearest(self, frame: Frame, holding: Holding, at: ast.AST) -> Holding:
        """The same stream as the frame itself holds it, if the one that the take saw is out of reach."""
        if self.routes.between(frame, holding.frame, at):
            return holding
        found = self.find(frame, holding.origins[0], at)
        if found.stream.mapped_by is not holding.stream.mapped_by:
            reason = "the tensors that this needs reach this function by two different ways"
            raise self.facts.refusal(at, reason, PASS_DATASETS)
        return found
