"""One text serves all calls, and one value has one mode. So a pipeline must share nothing with the graph."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.modules import reachable
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.tensorflow.iterators import asked_for_structure
from migrate_tfdata.analysis.trace import Definition, Frame, Trace
from migrate_tfdata.analysis.values import NONE, Container, Dataset, Deferred, Function, Model, built_in, only
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.facts import name_of, word_of
from migrate_tfdata.passes.eager_code import APART, EagerCode, value_at

Conflict = tuple[RefusalError, list[EagerCode]]


def shared_with_graph(trace: Trace, everything: list[EagerCode]) -> Iterator[Conflict]:
    """Each conflict comes with the pipelines that it concerns."""
    frames = {frame for code in everything for frame in code.frames}
    reads = {read for code in everything for read in code.reads}
    definitions = {found for code in everything for found in code.definitions}
    places = {place: code for code in everything for place in (*code.eager, *code.moved)}
    functions = {frame.scope for code in everything for frame in code.frames - code.traced if frame.ops}
    nodes: dict[Scope, dict[ast.AST, EagerCode]] = {}
    for (frame, node), code in places.items():
        nodes.setdefault(frame.scope, {})[node] = code
    yield from _used_out_of_sight(trace, everything)
    for frame in (frame for frame in trace.frames if frame not in frames):
        if frame.scope in functions and frame.module.dialect.builds_graphs:
            users = [code for code in everything if any(inner.scope is frame.scope for inner in code.frames)]
            yield _refusal(frame, frame.scope.node, "the graph calls this function too"), users
        for node, code in nodes.get(frame.scope, {}).items():
            if (frame, node) not in places and frame.ops.intersection(ast.walk(node)):
                yield _refusal(frame, node, "this line serves the graph too"), [code]
        for read, reaching in frame.reaching.items():
            value = value_at(frame, read)
            if definitions.isdisjoint(reaching) or (frame, read) in reads or not _is_used(frame, read, set()):
                continue
            users = [code for code in everything if code.definitions.intersection(reaching)]
            if not any(code.selection.is_gone(value) for code in users):
                yield _refusal(frame, read, "the graph uses this part of the pipeline too"), users


def _used_out_of_sight(trace: Trace, everything: list[EagerCode]) -> Iterator[Conflict]:
    """Model code that was not followed may call a pipeline's function, or read what it stored."""
    followed = {routine_of(frame.module, frame.scope.node) for frame in trace.frames}
    for code in everything:
        callees = (frame for frame in code.frames if frame.ops or frame.builds_ops)
        changed = (code.selection.facts.frames[scope][0] for scope in code.signatures)
        names = {(frame, frame.scope.node): name_of(frame.scope) for frame in (*callees, *changed)}
        for found in code.definitions:
            owner = found.variable.owner if found.variable else None
            if found.variable and not (isinstance(owner, Frame) and owner.function) and built_in(found.value):
                names[found.site[:2]] = found.variable.name
            elif _is_stored_tensor(found):
                names[found.site[:2]] = word_of(found.site.node)
        for (frame, node), name in names.items():
            is_entry = isinstance(node, ast.Subscript)
            for user in (
                reachable([frame.module], lambda one: one.imported)
                if is_entry
                else (frame.module, *frame.module.modules.importers[frame.module])
            ):
                unseen = (one for one in user.summary.routines if (user, one.line) not in followed)
                lines = user.modules.read(user.path).text.split("\n") if is_entry else []
                if user.dialect.builds_graphs and any(
                    name in one.mentions or name in "".join(lines[one.line : one.last_line]) for one in unseen
                ):
                    yield _refusal(frame, node, f"the model may use `{name}` too"), [code]


def _is_stored_tensor(found: Definition) -> bool:
    """For `settings["pad_id"] = table.lookup(...)`."""
    frame, node = found.site[:2]
    statement = frame.module.syntax.statement_of(node)
    is_entry = isinstance(node, ast.Subscript) and word_of(node) and isinstance(statement, ast.Assign)
    return bool(
        is_entry and isinstance(statement, ast.Assign) and built_in(frame.values.get(statement.value, ()))
    )


def _is_used(frame: Frame, read: ast.AST, seen: set[tuple[Frame, ast.AST]]) -> bool:
    """Whether code works with the tensors of a value, and not only with the plain values beside them."""
    value, parent = value_at(frame, read), frame.module.syntax.parents[read]
    if (frame, read) in seen or not built_in(value) or _only_looks(frame, read):
        return False
    seen.add((frame, read))
    if built_in(tuple(atom for atom in value if not isinstance(atom, Container))):
        return True
    if isinstance(parent, ast.Subscript):
        return _is_used(frame, parent, seen)
    callees = frame.callees.get(
        frame.module.syntax.parents[parent] if isinstance(parent, ast.keyword) else parent, []
    )
    names = [
        (callee, name) for callee in callees for name, given in callee.arguments.items() if given.node is read
    ]
    if (
        not names
        and isinstance(parent, ast.Call)
        and all(isinstance(one, (Deferred, Function, Model)) for one in frame.values.get(parent.func, NONE))
    ):
        return False  # What is not followed is searched for the names of the entries.
    return not names or any(
        _is_used(inner, node, seen)
        for callee, name in names
        for inner in callee.below()
        for node, found in inner.reaching.items()
        if any(one.variable == (callee, callee.scope, name) for one in found)
    )


def _only_looks(frame: Frame, read: ast.AST) -> bool:
    parent = frame.module.syntax.parents[read]
    is_compared = isinstance(parent, ast.Compare) and only(frame.values[read], Dataset) is not None
    is_shown = any(outer in frame.looks for outer in (parent, frame.module.syntax.parents.get(parent)))
    is_never_asked_for = (
        isinstance(parent, ast.Return) and not frame.caller and only(frame.values[read], Dataset) is not None
    )
    return (
        isinstance(parent, ast.Delete)
        or is_never_asked_for
        or is_compared
        or is_shown
        or isinstance(read, ast.alias)
        or asked_for_structure(parent) is read
    )


def _refusal(frame: Frame, node: ast.AST, reason: str) -> RefusalError:
    return RefusalError(frame.module, node, reason, remedy=APART)
