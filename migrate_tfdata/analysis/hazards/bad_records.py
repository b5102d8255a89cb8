"""A bad record ended a queue: its reader met the end of the data, and the coordinator kept the error.

A dataset raises the error at once. That comes to the same only for a program that dies of it at `join`.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.early_errors import OP_ERRORS
from migrate_tfdata.analysis.hazards.hazard import Hazard, may_catch
from migrate_tfdata.analysis.risks import can_fail
from migrate_tfdata.analysis.trace import Frame, Site, Trace
from migrate_tfdata.symbols.curated import MONITORED_SESSIONS

_REMEDY = "read the data with tf.data, and say there what a bad record does"


def survived_bad_records(trace: Trace) -> Iterator[Hazard]:
    if not _has_records(trace):
        return
    joins = list(_joins(trace))
    # Such a session joins its threads as it closes.
    joins += [session.site for session in trace.sessions if session.kind in MONITORED_SESSIONS]
    for join in joins:
        if may_catch(join, *OP_ERRORS):
            yield Hazard(
                *join[:2], "the program goes on here after a bad record has ended its queue", _REMEDY
            )
    # With no coordinator the queue stayed open, and its reader waited for ever.
    coordinated = [start for start in trace.runner_starts if _has_coordinator(start)]
    if coordinated and not joins and _sees_the_end(trace):
        reason = "a bad record ends this queue quietly, since nothing joins its threads"
        yield Hazard(
            *coordinated[0][:2], reason, "call the coordinator's `join`, so that such a record raises"
        )


def _has_records(trace: Trace) -> bool:
    """Plain numbers cannot be bad. Files, parsed text and columns of several lengths can."""
    if any(one.name.startswith("read") or one.name == "train.slice_input_producer" for one in trace.dequeues):
        return True
    ops = ((frame, op) for frame in trace.frames for op in frame.ops if isinstance(op, ast.Call))
    return bool(trace.dequeues) and any(
        can_fail(frame, op) or ast.unparse(op.func).endswith(("py_func", "read_file")) for frame, op in ops
    )


def _joins(trace: Trace) -> Iterator[Site]:
    for frame in trace.frames:
        for node in frame.values:
            match node:
                case ast.Call(func=ast.Attribute(value=owner, attr="join")):
                    if "coord" in ast.unparse(owner).lower() or _is_coordinator(frame, owner):
                        yield Site(frame, node, 0, ())


def _is_coordinator(frame: Frame, name: ast.expr) -> bool:
    homes = (found.site for found in frame.reaching.get(name, ()))
    return any(
        "Coordinator(" in ast.unparse(site.frame.module.syntax.statement_of(site.node)) for site in homes
    )


def _has_coordinator(start: Site) -> bool:
    call = start.node
    return isinstance(call, ast.Call) and (
        len(call.args) > 1 or any(one.arg == "coord" for one in call.keywords)
    )


def _sees_the_end(trace: Trace) -> bool:
    return any(may_catch(run.site, "OutOfRangeError", "OpError") for run in trace.runs)
