"""Calls. A function of the project is followed anew for each chain of calls that reaches it."""

import ast

from migrate_tfdata.analysis.arrays import members as array_members
from migrate_tfdata.analysis.arrays import sources
from migrate_tfdata.analysis.interpreter import containers, library, objects, shortcuts
from migrate_tfdata.analysis.machine import Exits, Machine
from migrate_tfdata.analysis.scopes import parameters
from migrate_tfdata.analysis.tensorflow import api
from migrate_tfdata.analysis.tensorflow.models import is_part_of_model
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    NONE,
    UNKNOWN,
    Argument,
    Arguments,
    Array,
    Atom,
    BoundMethod,
    Class,
    Const,
    Container,
    Deferred,
    External,
    Fetched,
    Function,
    Instance,
    Method,
    Model,
    Opaque,
    Partial,
    ProjectModule,
    Tensor,
    Value,
    join,
    leaves,
)
from migrate_tfdata.symbols.fates import api_name, keras_path
from migrate_tfdata.symbols.models import KERAS_RUNS

_DEEPEST_CALL = 24
# Following plain Python code through every chain of calls would take exponential time.
_MOST_IDLE_FRAMES = 6


def call(machine: Machine, node: ast.AST, callee: Value, arguments: Arguments, is_direct: bool) -> Value:
    return join(*(_call(machine, node, atom, arguments, is_direct) for atom in callee))


def _call(machine: Machine, node: ast.AST, callee: Atom, arguments: Arguments, is_direct: bool) -> Value:
    if isinstance(callee, Model):
        return shortcuts.call_model(machine, node, callee.module, arguments)
    if isinstance(callee, Deferred):
        if shortcuts.is_plain_call(machine, machine.modules.at(callee.place), arguments):
            return library.call_unknown(machine, node, arguments)
        loaded = objects.loaded_attribute(machine, node, ProjectModule(callee.place), callee.name)
        # It is the function's name that was read, not this call.
        machine.frame.reaching.pop(node, None)
        machine.frame.captured.pop(node, None)
        return machine.call(node, loaded or UNKNOWN, arguments, is_direct)
    if isinstance(callee, Function):
        return call_function(machine, node, callee, arguments, is_direct)
    if isinstance(callee, BoundMethod):
        bound = Arguments([Argument((callee.receiver,)), *arguments.positional], arguments.keywords)
        bound.spread = arguments.spread
        return call_function(machine, node, callee.function, bound, is_direct, callee.receiver)
    if isinstance(callee, Partial):
        given = callee.arguments
        positional, keywords = given.positional + arguments.positional, given.keywords | arguments.keywords
        return machine.call(node, callee.callee, Arguments(positional, keywords, arguments.spread))
    if isinstance(callee, Class):
        return _instantiate(machine, node, callee, arguments, is_direct)
    if isinstance(callee, External):
        if path := keras_path(callee.dotted):
            return api.call_keras(machine, node, path, arguments) or library.call(
                machine, node, path, arguments
            )
        if name := api_name(callee.dotted):
            return api.call(machine, node, name.name, arguments)
        return library.call(machine, node, callee.dotted, arguments)
    if isinstance(callee, Method):
        return _call_method(machine, node, callee, arguments)
    if isinstance(callee, Tensor) and is_part_of_model(callee):
        return api.call_method(machine, node, callee, "__call__", arguments)
    if isinstance(callee, Instance):
        return machine.call_method(node, callee, "__call__", arguments)
    if isinstance(callee, Fetched):
        machine.change(node, callee)
    return () if callee in NONE else library.call_unknown(machine, node, arguments)


def _call_method(machine: Machine, node: ast.AST, method: Method, arguments: Arguments) -> Value:
    if isinstance(method.receiver, Container):
        return containers.call_method(machine, node, method.receiver, method.name, arguments)
    if isinstance(method.receiver, (Fetched, Array)) and (
        value := array_members.call_method(machine, node, method.receiver, method.name, arguments)
    ):
        return value
    is_model_call = method.name in KERAS_RUNS and isinstance(method.receiver, Opaque)
    if is_model_call and isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        machine.allocate((node, "model"), lambda: machine.trace.model_calls.append(machine.site(node)))
    value = api.call_method(machine, node, method.receiver, method.name, arguments)
    value = value or library.call_method(machine, node, method, arguments)
    return sources.method_result(machine, node, method, arguments, value) or value


def _instantiate(machine: Machine, node: ast.AST, cls: Class, arguments: Arguments, is_direct: bool) -> Value:
    if cls.fields is not None:
        named = arguments.named(cls.fields)
        items = [named[field].value if field in named else arguments.spread or NONE for field in cls.fields]
        record = machine.sequence((node, cls), "tuple", items)
        record.cls = cls
        return (record,)

    def make() -> Instance:
        cls.instances.append(Instance(cls))
        return cls.instances[-1]

    instance = machine.allocate((node, cls), make)
    machine.call_method(node, instance, "__init__", arguments, is_direct)
    return (instance,)


def call_function(
    machine: Machine,
    node: ast.AST | None,
    function: Function,
    arguments: Arguments,
    is_direct: bool = False,
    receiver: Atom | None = None,
) -> Value:
    """With no `node`, this is a call from outside the project."""
    if isinstance(function.node, ast.Lambda):
        function.was_called = True
        return _call_lambda(machine, node or function.node, function, arguments)
    if node and (value := shortcuts.shortcut(machine, node, function, arguments)):
        return value
    function.was_called = True
    frame = _frame_for(machine, node, function, arguments, receiver)
    if frame is None:
        function.escapes = True
        return library.call_unknown(machine, node or function.node, arguments)
    if shortcuts.is_settled(machine, frame, arguments):
        return frame.returned
    frame.is_direct = is_direct
    outer_exits, exits = machine.function_exits, Exits(machine.state.mark())
    machine.function_exits = exits
    with machine.inside(frame, function.scope), machine.eager_scope("eager" in function.decorators):
        for name, argument in _bind_parameters(machine, function, arguments).items():
            earlier = frame.arguments.get(name, argument)
            frame.arguments[name] = Argument(join(earlier.value, argument.value), argument.node)
        if machine.execute(function.node.body):
            exits.breaks.append(machine.state.changes_since(exits.mark))
            frame.returned = frame.returned if function.scope.is_generator else join(frame.returned, NONE)
        if node is None:
            machine.escape(function.node, tuple(a for a in leaves(frame.returned) if isinstance(a, Fetched)))
    machine.function_exits = outer_exits
    if exits.breaks:
        machine.state.roll_back(exits.mark)
        machine.state.merge(exits.breaks)
    return frame.returned


def _frame_for(
    machine: Machine, node: ast.AST | None, function: Function, arguments: Arguments, receiver: Atom | None
) -> Frame | None:
    caller = machine.frame if node else None
    for frame in caller.callees.get(node, []) if caller and node else []:
        if frame.function is function and frame.receiver is receiver:
            return frame
    chain = list(caller.callers()) if caller else []
    if len(chain) > _DEEPEST_CALL or any(frame.scope is function.scope for frame in chain):
        return None
    if len(function.frames) >= _MOST_IDLE_FRAMES and _is_idle(function, arguments):
        return None
    frame = Frame(function.closure.module, function.scope, function, caller, node)
    frame.closure, frame.receiver = function.closure, receiver
    function.frames.append(frame)
    machine.trace.frames.append(frame)
    if caller and node:
        caller.callees.setdefault(node, []).append(frame)
    return frame


def _is_idle(function: Function, arguments: Arguments) -> bool:
    """Whether one more call is unlikely to touch a TensorFlow value. If it does, the value escapes."""
    seen = join(*arguments.values(), function.frames[0].returned)
    return not function.frames[0].handles_plumbing and all(
        isinstance(atom, shortcuts.PLAIN) for atom in leaves(seen)
    )


def _call_lambda(machine: Machine, node: ast.AST, function: Function, arguments: Arguments) -> Value:
    assert isinstance(function.node, ast.Lambda)
    if function in machine.running_lambdas:
        return library.call_unknown(machine, node, arguments)
    machine.running_lambdas.append(function)
    with machine.inside(function.closure, function.scope):
        _bind_parameters(machine, function, arguments)
        value = machine.evaluate(function.node.body)
    machine.running_lambdas.pop()
    return value


def _bind_parameters(machine: Machine, function: Function, arguments: Arguments) -> dict[str, Argument]:
    signature = function.node.args
    positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    given = arguments.named(positional)
    bound: dict[str, Argument] = {}
    for parameter in parameters(signature):
        name = parameter.arg
        if parameter is signature.vararg:
            extra = [argument.value for argument in arguments.positional[len(positional) :]]
            collected = machine.sequence(parameter, "tuple", extra)
            collected.rest = join(collected.rest, arguments.spread)
            bound[name] = Argument((collected,))
        elif parameter is signature.kwarg:
            items: dict[Atom, Value] = {Const(k): a.value for k, a in given.items() if k not in bound}
            bound[name] = Argument((machine.container(parameter, "dict", items, arguments.spread),))
        elif name in given:
            bound[name] = given[name]
        else:
            spread = machine.opaque(parameter) if arguments.spread == UNKNOWN else arguments.spread
            bound[name] = Argument(join(function.defaults.get(name, ()), spread) or UNKNOWN)
        machine.bind_name(parameter, name, bound[name].value)
    return bound
