"""Statements: control flow, bindings and definitions."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from migrate_tfdata.analysis.interpreter import containers, objects
from migrate_tfdata.analysis.interpreter.expressions import assign, combine, make_function
from migrate_tfdata.analysis.machine import Exits, Machine
from migrate_tfdata.analysis.scopes import bound_name
from migrate_tfdata.analysis.state import Binding, Changes
from migrate_tfdata.analysis.summary import imported_name, loaded_name
from migrate_tfdata.analysis.tensorflow import sessions, tensors
from migrate_tfdata.analysis.tensorflow.controls import controls_inside
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    NONE,
    UNKNOWN,
    Class,
    Const,
    Container,
    Fetched,
    Opaque,
    Tensor,
    Value,
    atoms,
    join,
)

_MOST_PASSES = 4
_LONGEST_FILLING_LOOP = 20


def execute(machine: Machine, body: Sequence[ast.stmt]) -> bool:
    reaches_end = True
    for statement in body:
        # Unreachable statements are followed too, since they are rewritten like the rest.
        machine.frame.statements.setdefault(statement, machine.site(statement))
        handler = _HANDLERS.get(type(statement), _evaluate_children)
        reaches_end &= handler(machine, statement) is not False
    return reaches_end


def _evaluate_children(machine: Machine, node: ast.stmt) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            machine.evaluate(child)


def _assign(machine: Machine, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = machine.evaluate(node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(machine, target, value)


def _augmented_assign(machine: Machine, node: ast.AugAssign) -> None:
    old, added = machine.evaluate(node.target), machine.evaluate(node.value)
    for atom in old:
        if isinstance(atom, Container):
            atom.rest = join(atom.rest, containers.members(machine, node, added))
        if isinstance(atom, (Container, Fetched)) or (isinstance(atom, Opaque) and "numpy" in atom.origin):
            machine.change(node, atom)
    lists = tuple(atoms(old, Container))
    assign(machine, node.target, lists or combine(machine, node, node.op, [old, added]))


def _branches(machine: Machine, options: Sequence[Callable[[], bool]]) -> bool:
    mark = machine.state.mark()
    ends: list[Changes] = []
    for option in options:
        if option():
            ends.append(machine.state.changes_since(mark))
        machine.state.roll_back(mark)
    machine.state.merge(ends)
    return bool(ends)


def _if(machine: Machine, node: ast.If) -> bool:
    tensors.note_unknown_size_test(machine, node.test, machine.evaluate(node.test))
    return _branches(machine, [lambda: execute(machine, node.body), lambda: execute(machine, node.orelse)])


def _match(machine: Machine, node: ast.Match) -> bool:
    machine.escape(node, machine.evaluate(node.subject))

    def option(case: ast.match_case) -> Callable[[], bool]:
        if case.guard:
            machine.evaluate(case.guard)
        return lambda: execute(machine, case.body)

    return _branches(machine, [*map(option, node.cases), lambda: True])


def _loop(machine: Machine, node: ast.For | ast.AsyncFor | ast.While) -> bool:
    state, outer = machine.state, machine.loop_exits
    iterable = () if isinstance(node, ast.While) else machine.evaluate(node.iter)
    exits = machine.loop_exits = Exits(state.mark())
    with machine.looping(node):
        for _ in range(_MOST_PASSES):
            mark = state.mark()
            for one_round in _rounds(machine, node, iterable):
                if isinstance(node, ast.While):
                    machine.evaluate(node.test)
                else:
                    assign(machine, node.target, one_round)
                if execute(machine, node.body):
                    exits.continues.append(state.changes_since(exits.mark))
                state.roll_back(mark)
            changed = state.merge([{}, *exits.continues])
            exits.continues.clear()
            if not changed:
                break
    machine.loop_exits = outer
    is_endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and bool(node.test.value)
    ends = exits.breaks
    if execute(machine, node.orelse) and not is_endless:
        ends.append(state.changes_since(exits.mark))
    if ends:
        state.roll_back(exits.mark)
        state.merge(ends)
    return bool(ends)


def _rounds(machine: Machine, node: ast.For | ast.AsyncFor | ast.While, iterable: Value) -> list[Value]:
    """A short loop that fills a dict is followed once for each known key."""
    if isinstance(node, ast.While):
        return [()]
    taken = containers.members(machine, node.iter, iterable)
    rounds = containers.rounds(taken)
    if len(rounds) == 1 or (node.end_lineno or 0) - node.lineno > _LONGEST_FILLING_LOOP:
        return [taken]
    inside = [inner for statement in node.body for inner in ast.walk(statement)]
    stores = any(isinstance(inner, ast.Subscript) and isinstance(inner.ctx, ast.Store) for inner in inside)
    return (
        rounds if stores and not any(isinstance(inner, (ast.For, ast.While)) for inner in inside) else [taken]
    )


def _leave(machine: Machine, node: ast.Break | ast.Continue) -> bool:
    exits = machine.loop_exits
    ends = exits.breaks if isinstance(node, ast.Break) else exits.continues
    ends.append(machine.state.changes_since(exits.mark))
    return False


def _return(machine: Machine, node: ast.Return) -> bool:
    value = machine.evaluate(node.value) if node.value else NONE
    if not machine.frame.scope.is_generator:
        machine.frame.returned = join(machine.frame.returned, value)
    exits = machine.function_exits
    exits.breaks.append(machine.state.changes_since(exits.mark))
    return False


def _raise(machine: Machine, node: ast.Raise) -> bool:
    _evaluate_children(machine, node)
    return False


def _try(machine: Machine, node: ast.Try) -> bool:
    state = machine.state
    mark = state.mark()
    ends: list[Changes] = []
    # An endless loop is left only by an exception, so its states stay in the log for the handlers to see.
    completes = execute(machine, node.body)
    raised = state.all_states_since(mark)
    if execute(machine, node.orelse) and completes:
        ends.append(state.changes_since(mark))
    for handler in node.handlers:
        state.roll_back(mark)
        state.merge([raised])
        if handler.type:
            machine.evaluate(handler.type)
        if handler.name:
            machine.bind_name(handler, handler.name, UNKNOWN)
        if execute(machine, handler.body):
            ends.append(state.changes_since(mark))
    state.roll_back(mark)
    state.merge(ends or [raised])
    return execute(machine, node.finalbody) and bool(ends)


def _with(machine: Machine, node: ast.With | ast.AsyncWith) -> bool:
    restore: Changes = {}
    is_eager, outer_controls = False, machine.controls
    for item in node.items:
        value = machine.evaluate(item.context_expr)
        for key, default in sessions.defaults_inside(value).items():
            restore.setdefault(key, Binding(machine.state.value(key)))
            machine.state.set(key, Binding(default))
        is_eager |= any(atom.origin == "compat_shims.eager" for atom in atoms(value, Opaque))
        machine.controls = controls_inside(machine, item.context_expr)
        entered = objects.enter(machine, item.context_expr, value)
        if item.optional_vars:
            assign(machine, item.optional_vars, entered)
    with machine.eager_scope(is_eager):
        reaches_end = execute(machine, node.body)
    machine.controls = outer_controls
    for restored, binding in restore.items():
        machine.state.set(restored, binding)
    # A context manager may swallow the exception that ends an endless loop.
    return reaches_end or not isinstance(node.body[-1], (ast.Return, ast.Break, ast.Continue))


def _import(machine: Machine, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        for module in machine.modules.load(machine.frame.module, loaded_name(alias, node))[0]:
            # The other modules are loaded only if something of theirs is needed.
            frame = machine.module_frame(module) if machine.focus.starts_in(module) else None
            if frame and frame.ops and not module.dialect.builds_graphs:
                machine.note_op(alias)
        if alias.name != "*":
            value = objects.resolve_import(machine, alias, imported_name(alias, node))
            machine.bind_name(alias, bound_name(alias), value)


def _function(machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    machine.bind_name(node, node.name, (make_function(machine, node),))


def _class(machine: Machine, node: ast.ClassDef) -> None:
    for expression in (*node.decorator_list, *(keyword.value for keyword in node.keywords)):
        machine.evaluate(expression)
    bases = join(*map(machine.evaluate, node.bases))
    scope, outer = machine.frame.module.syntax.scopes.by_node[node], machine.frame

    def make() -> Class:
        machine.trace.frames.append(Frame(outer.module, scope, caller=outer, call=node, closure=outer))
        return Class(machine.trace.frames[-1], bases, objects.tuple_fields(node, bases))

    cls = machine.allocate(node, make)
    assert cls.frame
    cls.frame.receiver = cls
    with machine.inside(cls.frame, scope):
        execute(machine, node.body)
    machine.bind_name(node, node.name, (cls,))


def _delete(machine: Machine, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            key = machine.evaluate(target.slice)
            for atom in machine.evaluate(target.value):
                if isinstance(atom, Tensor):
                    tensors.redefine(machine, target, ())
                    continue
                machine.change(target, atom)
                if isinstance(atom, Container):
                    containers.note_removal(machine, target, atom, key)
        else:
            machine.evaluate(target)
            if isinstance(target, ast.Name):
                machine.bind_name(target, target.id, (Const(None),))


_HANDLERS: dict[type, Callable[[Machine, Any], bool | None]] = {
    ast.AnnAssign: _assign,
    ast.Assign: _assign,
    ast.AsyncFor: _loop,
    ast.AsyncFunctionDef: _function,
    ast.AsyncWith: _with,
    ast.AugAssign: _augmented_assign,
    ast.Break: _leave,
    ast.ClassDef: _class,
    ast.Continue: _leave,
    ast.Delete: _delete,
    ast.For: _loop,
    ast.FunctionDef: _function,
    ast.If: _if,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Match: _match,
    ast.Raise: _raise,
    ast.Return: _return,
    ast.Try: _try,
    getattr(ast, "TryStar", ast.Try): _try,
    ast.While: _loop,
    ast.With: _with,
}
