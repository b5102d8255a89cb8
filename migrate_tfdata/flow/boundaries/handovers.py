"""A stream is sent across a boundary: as its dataset if it can be, and otherwise as a running iterator."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import join
from migrate_tfdata.flow.boundaries.passages import Passage
from migrate_tfdata.flow.facts import entry_site
from migrate_tfdata.flow.graph import Arrival, Boundary, Handover, Reading, Stream
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding, Loan

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder


def hand_over(
    builder: Builder, boundary: Boundary, passages: list[Passage], slot: int, holdings: list[Holding]
) -> Handover:
    """`holdings` has the near side of each passage. A stream that several slots need crosses once."""
    sent = {
        passage: builder.streams.nearest(passage.near, holding, passage.sender)
        for passage, holding in zip(passages, holdings, strict=True)
    }
    senders = _senders(builder, sent)
    for known in boundary.handovers:
        if known.senders == senders:
            return known
    is_running = any(
        _goes_on_across(builder, boundary.arrival, passage.inside, holding)
        for passage, holding in sent.items()
    )
    kinds = {(holding.stream.is_built, holding.stream.has_dataset) for holding in sent.values()}
    if len(kinds) > 1 and not is_running:
        reason = "only some of the datasets that cross here are built anew for each pass"
        raise builder.facts.refusal(passages[0].sender, reason, PASS_DATASETS)
    handover = Handover(slot, senders, is_running=is_running)
    boundary.handovers.append(handover)
    _add_far_sides(builder, boundary, handover, sent)
    if is_running:
        builder.streams.loans += [Loan(one.near, one.inside, holding) for one, holding in sent.items()]
    return handover


def _senders(builder: Builder, sent: dict[Passage, Holding]) -> dict[ast.AST, Reading]:
    senders: dict[ast.AST, Reading] = {}
    for passage, holding in sent.items():
        reading = builder.streams.reading(passage.near, holding, passage.sender)
        if senders.setdefault(passage.sender, reading) != reading:
            reason = "this passes on another iterator for each of its callers"
            raise builder.facts.refusal(passage.sender, reason, PASS_DATASETS)
    return senders


def _add_far_sides(
    builder: Builder, boundary: Boundary, handover: Handover, sent: dict[Passage, Holding]
) -> None:
    before = list(dict.fromkeys(holding.stream for holding in sent.values()))
    for passage in sent:
        far, receiver = passage.far, passage.receiver
        if far is None or receiver is None:
            continue
        if receiver not in handover.received:
            is_given = boundary.arrival is Arrival.GIVEN
            handover.received[receiver] = Stream(
                builder.routes.home(far.scope),
                boundary.arrival,
                boundary.receivers[receiver][handover.slot] if is_given else receiver,
                before=before,
                is_running=handover.is_running,
                mapped_by=before[0].mapped_by,
                is_built=before[0].is_built and not handover.is_running,
                element=join(*(stream.element for stream in before)),
                is_batched=all(stream.is_batched for stream in before),
            )
            builder.graph.streams.append(handover.received[receiver])
        candidates = (holding for other, holding in sent.items() if other.inside is passage.inside)
        builder.streams.hold(far, handover.received[receiver], list(dict.fromkeys(candidates)))


def _goes_on_across(builder: Builder, arrival: Arrival, call: Frame, holding: Holding) -> bool:
    """Whether a pass that has begun on the near side of a boundary is read on the far side."""
    stream, readers = holding.stream, builder.readers
    if stream.is_running or arrival is Arrival.MERGED:
        return stream.is_running
    inside = _frames_inside(builder, arrival, call)
    passes = [one for origin in holding.origins for one in readers.passes.get(origin, ())]
    for one in passes:
        reading = {run.site.frame for run in readers.of(one)}
        is_read_inside, is_read_outside = bool(reading & inside), bool(reading - inside)
        # Such a pass can wait until the stream has arrived.
        begins_with_its_iterator = one.session and one.site is one.origin.site
        starts_inside = one.site.frame in inside and not begins_with_its_iterator
        if arrival is Arrival.RETURNED:
            if is_read_outside and (starts_inside or is_read_inside):
                return True
        elif is_read_inside and not starts_inside:
            can_start_inside = stream.has_dataset and not stream.is_built
            if is_read_outside or entry_site(call).repeats_within(one.site) or not can_start_inside:
                return True
    return False


def _frames_inside(builder: Builder, arrival: Arrival, call: Frame) -> set[Frame]:
    """The call and all that shares its variables: its callees, its closures, and its object's methods."""
    frames = builder.selection.active_frames
    kept_on: object = builder.routes.keeper(call)
    if kept_on is None and arrival is Arrival.RETURNED:
        kept_on = call.receiver
    methods = [frame for frame in frames if kept_on and frame.receiver is kept_on]
    closures = {frame for frame in frames if call in frame.closures()}
    return closures | {inner for frame in (call, *methods) for inner in frame.below()}
