"""Lowering for a translation: the ops before each `__stream__` move into a `map`, and threads go."""

import ast
from collections.abc import Mapping, Set

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import Opaque, Plumbing, Pull, Source, Tensor, atoms, sources_of
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.lowering.context import Lowering, quoted, refuse
from migrate_tfdata.edits.lowering.lower import lower


def lower_streams(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    moving = {source for stream in trace.streams for source in sources_of(stream.arguments["tensors"].value)}
    moving |= {
        found for frame in trace.frames for found in frame.allocations.values() if isinstance(found, Pull)
    }
    for frame in trace.frames:
        _keep_stop_requests(drafts[frame.module], frame)
        _require_one_side(frame, moving)
    for refusal in lower(Lowering(trace, drafts, moving)):
        raise refusal


def _require_one_side(frame: Frame, moving: Set[Source]) -> None:
    """A variable that may hold an example or a batch can neither move into the dataset nor stay."""
    for read in frame.reaching:
        value = frame.values.get(read, ())
        is_moving = any(not moving.isdisjoint(tensor.sources) for tensor in atoms(value, Tensor))
        if is_moving and atoms(value, Opaque):
            reason = f"{quoted(read)} is batched on some paths, and read straight from the queue on others"
            raise refuse(frame, read, reason, "batch it on every path, or read the data with tf.data")


def _keep_stop_requests(draft: Draft, frame: Frame) -> None:
    """With no threads to stop, a request matters only if it ends a loop, or carries an error to `join`."""
    for call in frame.values:
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
            continue
        if not atoms(frame.values.get(call.func.value, ()), Plumbing):
            continue
        if call.func.attr not in ("join", "request_stop", "should_stop"):
            raise refuse(frame, call, f"the coordinator's `{call.func.attr}` has no eager form")
        if call.func.attr == "request_stop":
            _keep_stop_request(draft, frame, call)


def _keep_stop_request(draft: Draft, frame: Frame, call: ast.Call) -> None:
    syntax = draft.syntax
    statement = syntax.statement_of(call)
    handler = syntax.parents[statement]
    loop = next((outer for outer in syntax.ancestors(call) if isinstance(outer, (ast.For, ast.While))), None)
    ends_loop = (
        loop is not None and "should_stop" in draft.text[loop] and "Coordinator" not in draft.text[loop]
    )
    lines = []
    if call.args or call.keywords:
        if not (isinstance(handler, ast.ExceptHandler) and handler.type and handler.body[-1] is statement):
            raise refuse(frame, call, "this hands the coordinator an error to raise later")
        end = f"{draft.tf}.errors.OutOfRangeError"
        if "OutOfRange" not in ast.unparse(handler.type) and len(handler.body) > 1:
            lines.append(f"if not isinstance({handler.name}, {end}):\n{draft.indent_unit}raise")
        elif "OutOfRange" not in ast.unparse(handler.type):
            draft.edits.append(draft.text.edit(handler.type, end))
    if ends_loop:
        assert loop
        holders = [statement, *(outer for outer in syntax.ancestors(statement) if outer is not loop)]
        is_last = all(_ends_its_block(syntax.parents[one], one) for one in holders if _is_inside(loop, one))
        if not (is_last and isinstance(loop, ast.While)):
            raise refuse(frame, call, "this asks a loop to stop later")
        lines.append("break")
    if lines:
        draft.restructuring.after[statement] = lines


def _is_inside(loop: ast.stmt, node: ast.AST) -> bool:
    return isinstance(node, ast.stmt) and any(inner is node for inner in ast.walk(loop))


def _ends_its_block(parent: ast.AST, statement: ast.AST) -> bool:
    return any(getattr(parent, name, [])[-1:] == [statement] for name in ("body", "orelse", "finalbody"))
