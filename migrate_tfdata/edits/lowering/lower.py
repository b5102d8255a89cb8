"""Run the steps of lowering over one trace, and put the frames' edits into the drafts."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import DataIterator, IteratorKind, Plumbing, atoms, leaves
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lowering.boundaries import lower_parameters, lower_returns
from migrate_tfdata.edits.lowering.context import FrameEdits, Insertion, Lowering, quoted, refuse
from migrate_tfdata.edits.lowering.cursors import Cursors
from migrate_tfdata.edits.lowering.erase import Eraser
from migrate_tfdata.edits.lowering.iterators import (
    lower_creation,
    lower_initializers,
    lower_openings,
    lower_stream,
)
from migrate_tfdata.edits.lowering.ports import Ports
from migrate_tfdata.edits.lowering.runs import lower_run
from migrate_tfdata.edits.refusal import REWRITE_THE_LINE, RefusalError
from migrate_tfdata.findings import Code

Step = tuple[Frame, Callable[[], None]]
_USE_IN_RUNS = "use sessions and graph tensors only in calls of `run`"
_PASS_DATASETS = "pass datasets around, and make each iterator in the function that reads it"
_FIX_FETCHES = "run a fixed set of tensors, and feed only placeholders"
GENERAL_REMEDIES = (_USE_IN_RUNS, _PASS_DATASETS, _FIX_FETCHES)
_DEVICE_OPTIONS = (
    "allow_growth",
    "device_count",
    "memory_fraction",
    "parallelism_threads",
    "visible_device_list",
)


def lower(lowering: Lowering) -> Iterator[RefusalError]:
    """A refusal spoils its own program only, so the steps go on for the others."""
    failed: set[Module] = set()
    _explain(lowering)
    for remedy, steps in _steps(lowering):
        for frame, step in steps:
            programs = {outer.module for outer in frame.callers()}
            try:
                if not programs & failed:
                    step()
            except RefusalError as refusal:
                failed |= {refusal.module, *programs}
                if refusal.remedy == REWRITE_THE_LINE:
                    refusal.remedy = remedy
                yield refusal


def _explain(lowering: Lowering) -> None:
    trace = lowering.trace
    for made, rule, message in (
        (trace.iterators, Code.EAGER_LOOP, "an eager dataset needs no iterator op"),
        (trace.sessions, Code.EAGER_LOOP, "eager code needs no session"),
        (trace.runs, Code.EAGER_LOOP, "the ops that this ran are now called here"),
        (trace.placeholders, Code.PLACEHOLDER, "the value that was fed is now used directly"),
    ):
        for one in made if lowering.moving is None else ():
            lowering.draft(one.site.frame).explain(one.site.node, rule, message)


def _steps(lowering: Lowering) -> Iterator[tuple[str, Iterable[Step]]]:
    """Each group of steps, with what a user can do if one of them refuses."""
    trace, ports = lowering.trace, Ports(lowering)
    cursors = Cursors(lowering, ports)
    active = [frame for frame in trace.frames if frame in lowering.active]
    real = [iterator for iterator in trace.iterators if iterator.kind is not IteratorKind.FROM_HANDLE]

    def for_frames(step: Callable[[Frame], None]) -> list[Step]:
        return [(frame, partial(step, frame)) for frame in active]

    def for_iterators(step: Callable[[DataIterator], None], iterators: list[DataIterator]) -> list[Step]:
        return [(iterator.site.frame, partial(step, iterator)) for iterator in iterators]

    yield _USE_IN_RUNS, ((frame, partial(_check_escapes, lowering, frame)) for frame in trace.frames)
    yield _PASS_DATASETS, for_iterators(ports.follow_returns, real) + for_iterators(cursors.plan, real)
    yield _PASS_DATASETS, for_frames(partial(lower_initializers, lowering, cursors))
    making = [(one.site, partial(lower_creation, lowering, cursors, one)) for one in trace.iterators]
    making += [(one.site, partial(lower_stream, lowering, cursors, one)) for one in trace.streams]
    yield _PASS_DATASETS, ((site.frame, step) for site, step in sorted(making, key=lambda pair: pair[0].time))
    yield _FIX_FETCHES, ((run.site.frame, partial(lower_run, lowering, cursors, run)) for run in trace.runs)
    # In the order in which the calls end, since a call's text holds the calls in its arguments.
    for frame in (inner for top in active if top.caller is None for inner in _callees_first(top)):
        if frame in lowering.active:
            steps = (lower_parameters, lower_returns)
            yield _PASS_DATASETS, [(frame, partial(step, lowering, cursors, frame)) for step in steps]
    for (frame, feed), name in lowering.computed_feeds.items():
        yield _FIX_FETCHES, [(frame, partial(_compute_feed, lowering, frame, feed, name))]
    yield _PASS_DATASETS, for_iterators(partial(lower_openings, lowering, cursors), real)
    yield _USE_IN_RUNS, for_frames(Eraser(lowering, cursors).erase)
    by_scope: dict[Scope, list[Frame]] = {}
    for frame in active:
        by_scope.setdefault(frame.scope, []).append(frame)
    yield _PASS_DATASETS, ((frames[0], partial(_commit, lowering, frames)) for frames in by_scope.values())


def _compute_feed(lowering: Lowering, frame: Frame, feed: ast.AST, name: str) -> None:
    lowering.insert(frame, feed, [f"{name} = {lowering.code(frame, feed)}"])
    lowering.edits[frame].hoisted.update(ast.walk(feed))


def _callees_first(frame: Frame) -> Iterator[Frame]:
    for callees in frame.callees.values():
        for callee in callees:
            yield from _callees_first(callee)
    yield frame


def _check_escapes(lowering: Lowering, frame: Frame) -> None:
    if any(outer in lowering.active for outer in frame.callers()):
        printed = {
            node: value
            for node, value in frame.looks.items()
            if not ast.unparse(node).startswith(("len(", "isinstance("))
        }
        for node, value in (*frame.escapes.items(), *printed.items()):
            if lowering.is_graph(value):
                raise refuse(
                    frame, node, f"{quoted(node)} hands a graph value to code that cannot be followed"
                )
    if frame in lowering.active and isinstance(frame.scope.node, ast.ClassDef):
        raise refuse(frame, None, "a class body builds part of a graph")
    if lowering.moving is None and any(frame.module is caller for caller, _ in lowering.trace.model_links):
        raise refuse(frame, None, "it calls code that keeps its graph")
    for site, reason in lowering.trace.doubts:
        if site.frame is frame and frame.module.dialect.builds_graphs and lowering.moving is None:
            raise refuse(frame, site.node, reason)


def _commit(lowering: Lowering, frames: list[Frame]) -> None:
    first, draft = frames[0], lowering.draft(frames[0])
    edits = lowering.edits[first]
    if any(_normalized(lowering.edits[frame]) != _normalized(edits) for frame in frames[1:]):
        name = getattr(first.scope.node, "name", "")
        raise refuse(first, None, f"`{name}` would need other code for each of its callers")
    plan = draft.restructuring
    draft.edits += edits.spans
    plan.removed |= edits.removed
    plan.unwrapped |= edits.unwrapped
    plan.ends_quietly |= edits.ends_quietly
    before: dict[ast.stmt, list[Insertion]] = {}
    for frame in frames:
        for statement, lines in lowering.edits[frame].harmless.items():
            before[statement] = list(dict.fromkeys([*before.get(statement, []), *lines]))
    for statement, lines in edits.before.items():
        before[statement] = before.get(statement, []) + lines
    for planned, insertions in ((plan.before, before), (plan.after, edits.after)):
        for statement, lines in insertions.items():
            planned[statement] = [line for _, line in sorted(lines, key=lambda pair: pair[0])]
    _note_device_options(draft, first)


def _normalized(edits: FrameEdits) -> tuple[object, ...]:
    return set(edits.spans), edits.before, edits.after, edits.removed, edits.unwrapped, edits.ends_quietly


def _note_device_options(draft: Draft, frame: Frame) -> None:
    for node, value in frame.values.items():
        if any(atom.kind == "options" for atom in atoms(leaves(value), Plumbing)):
            statement = draft.syntax.statement_of(node)
            header = (
                draft.text.lines[statement.lineno - 1]
                if hasattr(statement, "body")
                else draft.text[statement]
            )
            if any(option in header for option in _DEVICE_OPTIONS):
                message = "device and thread options went with the session; TF2 sets them through `tf.config`"
                draft.report(statement, Code.SESSION_CONFIG_DROPPED, message)
                return
