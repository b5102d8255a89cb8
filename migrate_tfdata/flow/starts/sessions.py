"""The start of a pass over a one-shot iterator or a queue. Each session has a position of its own in those.

The pass begins as soon as its stream and its session both exist.
"""

import ast
from itertools import product

from migrate_tfdata.analysis import trace
from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.analysis.values import Session, atoms
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, entry_site
from migrate_tfdata.flow.graph import Arrival, Start
from migrate_tfdata.flow.reading import Pass
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding

_ONE_SESSION = "read the iterator in one session at a time"


def start_with_session(runs: Runs, one: Pass, root: Holding) -> tuple[Frame, Start]:
    """The start, and the call in which it stands."""
    assert isinstance(one.session, Session)
    builder, facts, stream, session = runs.builder, runs.facts, root.stream, one.session.site
    if any(pipeline.feeds for pipeline in stream.datasets.values()):
        reason = "this one-shot iterator depends on a placeholder"
        raise facts.refusal(stream.node, reason, "make it initializable")
    is_given = stream.arrival is Arrival.GIVEN
    arrived = entry_site(root.frame) if is_given else facts.site(root.frame, stream.node)
    place = _place_at_session(builder, one, root, session) if session.time > arrived.time else None
    if place is None:
        _check_one_pass_for_each_arrival(runs, one, root, session, arrived)
    frame, node = place or (root.frame, stream.node)
    reading = builder.streams.reading(frame, root, node)
    return frame, Start(node, reading, builder=() if stream.is_built else None, is_after=place is None)


def _place_at_session(
    builder: Builder, one: Pass, root: Holding, session: Site
) -> tuple[Frame, ast.AST] | None:
    """The node that opens the session, or else the nearest call that leads there and can start the pass."""
    facts = builder.facts
    for frame in session.frame.callers():
        node = frame.call_towards(session)
        assert node
        if not _can_start(builder, one, root, frame, node):
            continue
        if session.repeats_within(facts.site(frame, node)) or not facts.is_unconditional(node):
            reason = "this session is opened in a loop or an expression, and used elsewhere"
            raise facts.refusal(session.node, reason, _ONE_SESSION)
        return frame, node
    return None


def _can_start(builder: Builder, one: Pass, root: Holding, frame: Frame, node: ast.AST) -> bool:
    """Whether an iterator that is made in front of this node reaches all that read the pass."""
    facts, stream = builder.facts, root.stream
    if frame is root.frame and facts.statement(node) is facts.statement(stream.node):
        return False  # This very statement brings the stream.
    if not stream.is_stored:
        is_lent_before = builder.streams.loans_of(root) and root.frame not in frame.callers()
        holds_readers = all(frame in run.site.frame.callers() for run in builder.readers.of(one))
        if is_lent_before or (frame.caller and not holds_readers):
            return False
    return builder.routes.between(frame, root.frame, node) is not None


def _check_one_pass_for_each_arrival(
    runs: Runs, one: Pass, root: Holding, session: Site, arrived: Site
) -> None:
    facts, stream = runs.facts, root.stream
    has_other_passes = len(runs.passes_over(root)) != len(root.origins) and not root.is_choice
    is_reopened = session.time > arrived.time and session.repeats_within(arrived)
    if has_other_passes or (is_reopened and stream.arrival is not Arrival.RETURNED):
        reason = "sessions that are out of this iterator's reach each start it again"
        raise facts.refusal(session.node, reason, PASS_DATASETS)
    if is_reopened:
        reason = "this session is opened in a loop, and used elsewhere"
        raise facts.refusal(session.node, reason, _ONE_SESSION)
    has_begun = max(one.origin.site.time, session.time) < arrived.time
    if has_begun and stream.arrival is not Arrival.MADE and arrived.repeats_within(one.site):
        reason = "this gets an iterator again and again, in the middle of its pass"
        raise facts.refusal(stream.node, reason, PASS_DATASETS)


def check_sessions_take_turns(facts: Facts, readers: list[trace.Run]) -> None:
    """One Python iterator can serve several sessions only one after the other."""
    all_sessions = dict.fromkeys(run.sessions for run in readers)
    for run, others in product(readers, all_sessions):
        pairs = product(atoms(run.sessions, Session), atoms(others, Session))
        if run.sessions != others and any(_overtakes(new.site, old.site, run.site) for old, new in pairs):
            raise facts.refusal(run.site.node, "two open sessions read the same iterator", _ONE_SESSION)


def _overtakes(new: Site, old: Site, run: Site) -> bool:
    """Whether a new session may have opened by the time that an older one runs."""
    comes_round = any(loop in run.loops and loop not in old.loops for loop in new.loops)
    is_same_program = list(run.frame.callers())[-1] is list(new.frame.callers())[-1]
    return old.time < new.time and is_same_program and (run.time > new.time or comes_round)
