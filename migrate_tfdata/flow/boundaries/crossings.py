"""The tensors that are sent across a boundary, and the form in which they travel.

return iterator.get_next()          SAME        return dataset
return iterator.get_next() * 2      MAPPED      return dataset.map(lambda x: x * 2)
return iterator.get_next() * fed    FUNCTION    return dataset, lambda x, fed: x * fed
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.values import NONE, Risk, Value, join, leaves, risks_of, sources_of
from migrate_tfdata.flow import forms
from migrate_tfdata.flow.boundaries.handovers import hand_over
from migrate_tfdata.flow.boundaries.passages import Passage
from migrate_tfdata.flow.facts import quoted
from migrate_tfdata.flow.graph import Arrival, Boundary, Crossing, Form, Handover
from migrate_tfdata.flow.selection import has_whole_batches, origins_of, placeholder_in, roots_of
from migrate_tfdata.flow.slices import Slice
from migrate_tfdata.flow.slicing import slice_of
from migrate_tfdata.flow.streams import PASS_DATASETS

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder


class Crossings:
    """Those of one boundary."""

    def __init__(self, builder: Builder, boundary: Boundary, passages: list[Passage]) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.boundary, self.passages = boundary, passages

    def add(self) -> None:
        self._check_slots()
        for slots in self._groups():
            crossing = Crossing(slots, Form.FUNCTION, {})
            self.boundary.crossings.append(crossing)
            for passage in self.passages:
                passage.slices[crossing] = self._slice(passage, slots)
        # A form depends on what the other crossings read, so all are sliced first.
        for crossing in self.boundary.crossings:
            self._settle(crossing)

    def _check_slots(self) -> None:
        """A slot that is dropped must hold nothing that plain code needs."""
        for passage in self.passages:
            for slot in self.boundary.dropped:
                held = leaves(passage.value(slot))
                if not all(atom in NONE or self.selection.is_gone((atom,)) for atom in held):
                    result = passage.results[slot]
                    node = result if isinstance(result, ast.expr) else passage.sender
                    reason = f"{quoted(node)} holds tensors together with other values, or only on some calls"
                    raise self.facts.refusal(node, reason, "pass the tensors apart from the other values")

    def _groups(self) -> list[list[int]]:
        """Slots cross together if they are made of the same elements and feeds, and risk the same."""
        groups: dict[object, list[int]] = {}
        for slot in sorted(self.boundary.dropped):
            values = [passage.value(slot) for passage in self.passages]
            lazy = [atom for value in values for atom in leaves(value) if self.selection.is_lazy_atom(atom)]
            # The far side feeds a placeholder by itself, and needs nothing for plumbing.
            is_computed = not all(placeholder_in((atom,)) for atom in lazy)
            if is_computed and self._is_read(slot):
                roots = tuple(roots_of(sources_of(value)) for value in values)
                groups.setdefault((roots, self._optional_risks(join(*values))), []).append(slot)
        return list(groups.values())

    def _is_read(self, slot: int) -> bool:
        if not self.boundary.receivers:
            return True  # An Estimator gets it.
        parts = (part for targets in self.boundary.receivers.values() for part in ast.walk(targets[slot]))
        return any(isinstance(part, ast.Call) or self.facts.readers.get(part) for part in parts)

    def _optional_risks(self, value: Value) -> frozenset[Risk]:
        """What some run of the same elements does without. That has to cross by itself."""
        risks = risks_of(value)
        if has_whole_batches(value):
            risks = frozenset(risk for risk in risks if not risk.needs_whole_batches)
        optional: set[Risk] = set()
        for origin in origins_of(sources_of(value)):
            for run in self.builder.readers.runs.get(origin, ()):
                optional |= risks - risks_of(run.fetches.value)
        return frozenset(optional)

    def _slice(self, passage: Passage, slots: list[int]) -> Slice:
        results = []
        for slot in slots:
            result = passage.results[slot]
            if not result or passage.value(slot) == NONE:
                reason = "this passes tensors on some calls only"
                raise self.facts.refusal(passage.sender, reason, PASS_DATASETS)
            results.append(result)
        piece = slice_of(self.builder, passage.near, passage.sender, results)
        piece.check_is_exact()
        return piece

    def _settle(self, crossing: Crossing) -> None:
        boundary, first_sender = self.boundary, self.passages[0].sender
        slices = [passage.slices[crossing] for passage in self.passages]
        self._check_are_alike(slices)
        for index in range(len(slices[0].use.takes)):
            crossing.carriers.append(self._carrier(crossing, slices, index))
        if forms.are_whole_elements(self.builder.ops, slices):
            crossing.form = Form.SAME
        elif carrier := self._carrier_to_map(crossing, slices):
            crossing.form, carrier.crossing = Form.MAPPED, crossing
            for stream in carrier.received.values():
                stream.mapped_by, stream.element = crossing, forms.element_of(slices[0])
        elif boundary.arrival is Arrival.MERGED or not boundary.receivers:
            reason = "these tensors are not made from the elements of one dataset alone"
            raise self.facts.refusal(first_sender, reason, "choose a dataset here, and read it later")
        for sender in boundary.senders:
            sent = [passage.slices[crossing] for passage in self.passages if passage.sender is sender]
            crossing.senders[sender] = self.builder.use(sent, reads=False)

    def _check_are_alike(self, slices: list[Slice]) -> None:
        """The far side has one text, so it can take and feed in one way only."""
        sender = self.passages[0].sender
        if any(feed.placeholder is None for piece in slices for feed in piece.use.feeds):
            reason = "this dataset gets values from the graph, and its iterator is made in another function"
            raise self.facts.refusal(sender, reason, "make the iterator where the dataset is built")
        if len({(len(piece.use.takes), *piece.use.feeds) for piece in slices}) > 1:
            reason = "the tensors that cross here are made of other iterators or placeholders each time"
            raise self.facts.refusal(sender, reason, PASS_DATASETS)

    def _carrier(self, crossing: Crossing, slices: list[Slice], index: int) -> Handover | None:
        """The handover of the stream that the take at some index reads."""
        holdings = []
        for piece in slices:
            holding = piece.taken[piece.use.takes[index]].holding
            if holding is None:
                return None
            holdings.append(holding)
        return hand_over(self.builder, self.boundary, self.passages, crossing.slots[0], holdings)

    def _carrier_to_map(self, crossing: Crossing, slices: list[Slice]) -> Handover | None:
        """A `map` changes the elements for all that comes after it, so no other crossing may need them."""
        carrier = crossing.carriers[0] if len(crossing.carriers) == 1 else None
        if carrier is None or carrier.is_running:
            return None
        own = {holding for piece in slices for holding in piece.holdings}
        for passage in self.passages:
            for other, piece in passage.slices.items():
                if other is not crossing and not own.isdisjoint(piece.holdings):
                    return None
        readers = self.builder.readers
        return carrier if all(forms.can_be_mapped(self.selection, readers, one) for one in slices) else None
