"""One text serves all calls, and one value has one mode. So a pipeline must share nothing with the graph."""

import ast
from collections.abc import Iterator
from pathlib import Path

from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.scopes import Scope, position
from migrate_tfdata.analysis.summary import Position
from migrate_tfdata.analysis.tensorflow.iterators import asked_for_structure
from migrate_tfdata.analysis.trace import Definition, Frame, Trace, Variable
from migrate_tfdata.analysis.values import NONE, Container, Dataset, Deferred, Function, Model, built_in, only
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.facts import name_of, word_of
from migrate_tfdata.passes.eager_code import EagerCode, Place, refusal_at, value_at

Conflict = tuple[RefusalError, list[EagerCode]]


def shared_with_graph(trace: Trace, everything: list[EagerCode]) -> Iterator[Conflict]:
    """Each conflict comes with the pipelines that it concerns."""
    yield from _used_out_of_sight(trace, everything)
    sharing = _Sharing(everything)
    for frame in trace.frames:
        if frame not in sharing.frames:
            yield from sharing.shared_code(frame)
            yield from sharing.shared_values(frame)


class _Sharing:
    """All the eager code of a program. Each call that is no part of it is the graph's."""

    def __init__(self, everything: list[EagerCode]) -> None:
        self.everything = everything
        self.frames = {frame for code in everything for frame in code.frames}
        self._reads = {read for code in everything for read in code.reads}
        self._definitions = {found for code in everything for found in code.definitions}
        self._functions = {one.scope for code in everything for one in code.frames - code.traced if one.ops}
        self._places = {place: code for code in everything for place in (*code.eager, *code.moved)}
        self._lines: dict[Scope, dict[ast.AST, EagerCode]] = {}
        for (frame, node), code in self._places.items():
            self._lines.setdefault(frame.scope, {})[node] = code

    def shared_code(self, frame: Frame) -> Iterator[Conflict]:
        if frame.scope in self._functions and frame.module.dialect.builds_graphs:
            users = [code for code in self.everything if any(one.scope is frame.scope for one in code.frames)]
            yield refusal_at(frame, frame.scope.node, "the graph calls this function too"), users
        for node, code in self._lines.get(frame.scope, {}).items():
            if (frame, node) not in self._places and frame.ops.intersection(ast.walk(node)):
                yield refusal_at(frame, node, "this line serves the graph too"), [code]

    def shared_values(self, frame: Frame) -> Iterator[Conflict]:
        for read, definitions in frame.reaching.items():
            if self._definitions.isdisjoint(definitions) or (frame, read) in self._reads:
                continue
            users = [code for code in self.everything if code.definitions.intersection(definitions)]
            value = value_at(frame, read)
            if _is_used(frame, read, set()) and not any(code.selection.is_gone(value) for code in users):
                yield refusal_at(frame, read, "the graph uses this part of the pipeline too"), users


def _used_out_of_sight(trace: Trace, everything: list[EagerCode]) -> Iterator[Conflict]:
    """Model code that was not followed may call a pipeline's function, or read what it stored."""
    followed = {routine_of(frame.module, frame.scope.node) for frame in trace.frames}
    for code in everything:
        for (frame, node), name in _public_names(code).items():
            module, is_key = frame.module, isinstance(node, ast.Subscript)
            # A dict is handed to what a module imports, and a name is taken by what imports the module.
            if is_key:
                users = reachable([module], lambda one: one.imported)
            else:
                users = [module, *module.modules.importers[module]]
            if any(_mentions_unseen(user, name, is_key, followed) for user in users):
                yield refusal_at(frame, node, f"the model may use `{name}` too"), [code]


def _public_names(code: EagerCode) -> dict[Place, str]:
    """The functions, globals, attributes and keys through which other code could reach this code."""
    calls = [frame for frame in code.frames if frame.ops or frame.builds_ops]
    calls += [code.selection.facts.frames[scope][0] for scope in code.signatures]
    names = {(frame, frame.scope.node): name_of(frame.scope) for frame in calls}
    for found in code.definitions:
        variable = found.variable
        is_local = variable and isinstance(variable.owner, Frame) and variable.owner.function
        if variable and not is_local and built_in(found.value):
            names[found.site[:2]] = variable.name
        elif _is_stored_tensor(found):
            names[found.site[:2]] = word_of(found.site.node)
    # The first conflict is the one that is reported, and sets have no order.
    return {place: names[place] for place in sorted(names, key=_source_order)}


def _source_order(place: Place) -> tuple[Path, Position]:
    frame, node = place
    return frame.module.path, position(node)


def _mentions_unseen(module: Module, name: str, is_key: bool, followed: set[tuple[Module, int]]) -> bool:
    if not module.dialect.builds_graphs:
        return False
    unseen = [routine for routine in module.summary.routines if (module, routine.line) not in followed]
    if any(name in routine.mentions for routine in unseen):
        return True
    # A key is a string, which the summary does not list.
    lines = module.modules.read(module.path).text.split("\n") if is_key else []
    return any(name in line for routine in unseen for line in lines[routine.line : routine.last_line])


def _is_stored_tensor(found: Definition) -> bool:
    """For `settings["pad_id"] = table.lookup(...)`."""
    frame, node = found.site[:2]
    if not isinstance(node, ast.Subscript) or not word_of(node):
        return False
    statement = frame.module.syntax.statement_of(node)
    return isinstance(statement, ast.Assign) and bool(built_in(frame.values.get(statement.value, ())))


def _is_used(frame: Frame, read: ast.AST, seen: set[Place]) -> bool:
    """Whether code works with the tensors of a value, and not only with the plain values beside them."""
    parents = frame.module.syntax.parents
    value, parent = value_at(frame, read), parents[read]
    if (frame, read) in seen or not built_in(value) or _only_looks(frame, read):
        return False
    seen.add((frame, read))
    if built_in(tuple(atom for atom in value if not isinstance(atom, Container))):
        return True
    if isinstance(parent, ast.Subscript):
        return _is_used(frame, parent, seen)
    call = parents[parent] if isinstance(parent, ast.keyword) else parent
    if parameters := _parameters_given(frame, call, read):
        return any(_is_used(*place, seen) for one in parameters for place in _reads_of(*one))
    if isinstance(parent, ast.Call):
        # The project's functions that are not followed are searched for the names of the entries.
        return not all(
            isinstance(one, (Deferred, Function, Model)) for one in frame.values.get(parent.func, NONE)
        )
    return True


def _parameters_given(frame: Frame, call: ast.AST, argument: ast.AST) -> list[tuple[Frame, str]]:
    callees = frame.callees.get(call, [])
    return [(one, name) for one in callees for name, given in one.arguments.items() if given.node is argument]


def _reads_of(callee: Frame, parameter: str) -> Iterator[Place]:
    variable = Variable(callee, callee.scope, parameter)
    for frame in callee.below():
        for read, definitions in frame.reaching.items():
            if any(found.variable == variable for found in definitions):
                yield frame, read


def _only_looks(frame: Frame, read: ast.AST) -> bool:
    parents = frame.module.syntax.parents
    parent = parents[read]
    if isinstance(read, ast.alias) or isinstance(parent, ast.Delete) or asked_for_structure(parent) is read:
        return True
    if parent in frame.looks or parents.get(parent) in frame.looks:
        return True
    is_returned_to_nobody = isinstance(parent, ast.Return) and not frame.caller
    is_dataset = only(value_at(frame, read), Dataset) is not None
    return is_dataset and (isinstance(parent, ast.Compare) or is_returned_to_nobody)
