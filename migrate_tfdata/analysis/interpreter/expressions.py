"""Expressions and assignment targets."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

from migrate_tfdata.analysis.arrays import arithmetic
from migrate_tfdata.analysis.focus import routine_of
from migrate_tfdata.analysis.integers import written_integer
from migrate_tfdata.analysis.interpreter import containers, holders, objects, printing, unknown_objects
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.risks import Operation, with_own_risk
from migrate_tfdata.analysis.scopes import COMPREHENSIONS, FunctionNode
from migrate_tfdata.analysis.tensorflow import tensors
from migrate_tfdata.analysis.tensorflow.controls import controlled
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    TEXT,
    UNKNOWN,
    Argument,
    Arguments,
    Atom,
    Const,
    Container,
    External,
    Function,
    Opaque,
    Static,
    Tensor,
    Value,
    atoms,
    exact_items,
    is_python_number,
    join,
    leaves,
    numpy_values,
    only,
)
from migrate_tfdata.files.notebook import SHOW

_PLAIN_DECORATORS = frozenset(["abstractmethod", "classmethod", "eager", "property", "staticmethod"])


def evaluate(machine: Machine, node: ast.expr) -> Value:
    machine.tick()
    value = _HANDLERS.get(type(node), _unknown)(machine, node)
    if isinstance(node, Operation) and not machine.in_dataset:
        value = with_own_risk(machine.trace, machine.frame, node, value)
    return _record(machine, node, value)


def _record(machine: Machine, node: ast.expr, value: Value) -> Value:
    values, value = machine.frame.values, unknown_objects.as_filled(machine, value) or UNKNOWN
    values[node] = join(values[node], value) if node in values else value
    return value


def assign(machine: Machine, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        machine.bind_name(target, target.id, machine.opaque(target) if value == UNKNOWN else value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        starred = any(isinstance(part, ast.Starred) for part in target.elts)
        for index, part in enumerate(target.elts):
            if starred:
                item = containers.members(machine, target, value)
            else:
                item = containers.unpacked(machine, target, value, index)
            assign(machine, part, item or UNKNOWN)
    elif isinstance(target, ast.Starred):
        assign(machine, target.value, (machine.container(target, "list", rest=value),))
    elif isinstance(target, ast.Attribute):
        objects.set_attribute(machine, target, machine.evaluate(target.value), target.attr, value)
    elif isinstance(target, ast.Subscript):
        owner, key = machine.evaluate(target.value), machine.evaluate(target.slice)
        if name := holders.entry_name(owner, target):
            objects.set_attribute(machine, target, owner, name, value)
        else:
            containers.set_item(machine, target, owner, key, value)


def _unknown(machine: Machine, node: ast.expr) -> Value:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            machine.escape(node, machine.evaluate(child))
    return UNKNOWN


def _name(machine: Machine, node: ast.Name) -> Value:
    if variable := machine.variable(node.id):
        if machine.state.get(variable) or not isinstance(machine.scope.node, ast.ClassDef):
            return objects.read(machine, node, variable)
        return UNKNOWN
    if node.id == SHOW:
        return (External(node.id),)
    if value := objects.through_stars(machine, node, machine.frame.module, node.id):
        return value
    return (External(f"builtins.{node.id}"),) if hasattr(builtins, node.id) else UNKNOWN


def _attribute(machine: Machine, node: ast.Attribute) -> Value:
    return objects.as_data(objects.get_attribute(machine, node, machine.evaluate(node.value), node.attr))


def _subscript(machine: Machine, node: ast.Subscript) -> Value:
    owner, key = machine.evaluate(node.value), machine.evaluate(node.slice)
    if name := holders.entry_name(owner, node):
        return objects.as_data(objects.get_attribute(machine, node, owner, name))
    return containers.get_item(machine, node, owner, key)


def _slice(machine: Machine, node: ast.Slice) -> Value:
    bounds = [machine.evaluate(bound) if bound else NONE for bound in (node.lower, node.upper, node.step)]
    return (machine.sequence(node, "slice", bounds),)


def _call(machine: Machine, node: ast.Call) -> Value:
    if isinstance(node.func, ast.Attribute):
        return _method_call(machine, node, node.func)
    callee = machine.evaluate(node.func)
    return machine.call(node, callee, _arguments(machine, node), is_direct=True)


def _method_call(machine: Machine, node: ast.Call, method: ast.Attribute) -> Value:
    owner = machine.evaluate(method.value)
    if owner == NONE and _waits_for_a_later_round(machine, method.value):
        _record(machine, method, NONE)
        # This stands only if no later round finds the owner.
        machine.escape(node, join(*_arguments(machine, node).values()))
        return NONE
    if machine.frame.values.get(method) == NONE:
        machine.frame.escapes.pop(node, None)
        for stale in (method, node):
            machine.frame.values.pop(stale, None)
    callee = _record(machine, method, objects.get_attribute(machine, method, owner, method.attr))
    return machine.call(node, callee, _arguments(machine, node), is_direct=True)


def _waits_for_a_later_round(machine: Machine, owner: ast.expr) -> bool:
    """As in a loop of `whole = part if whole is None else whole.concatenate(part)`."""
    around = list(machine.frame.module.syntax.ancestors(owner))
    tests = (node.test for node in around if isinstance(node, (ast.If, ast.IfExp)))
    tested = {ast.unparse(part) for test in tests for part in ast.walk(test) if isinstance(part, ast.expr)}
    return ast.unparse(owner) in tested and any(isinstance(node, (ast.For, ast.While)) for node in around)


def _arguments(machine: Machine, node: ast.Call) -> Arguments:
    arguments = Arguments()
    for argument in node.args:
        value = machine.evaluate(argument)
        if not isinstance(argument, ast.Starred):
            if arguments.spread:
                arguments.spread = join(arguments.spread, value)
            else:
                arguments.positional.append(Argument(value, argument))
        elif (items := exact_items(value)) is not None and not arguments.spread:
            arguments.positional += map(Argument, items)
        else:
            arguments.spread = join(arguments.spread, containers.members(machine, argument, value), ())
    for keyword in node.keywords:
        value = machine.evaluate(keyword.value)
        mapping = only(value, Container)
        if keyword.arg:
            arguments.keywords[keyword.arg] = Argument(value, keyword.value)
        elif mapping and not mapping.rest and (mapping.changed_at or not mapping.optional):
            named = ((key, item) for key, item in mapping.items.items() if isinstance(key, Const))
            arguments.keywords.update((str(key.value), Argument(item)) for key, item in named)
        else:
            arguments.spread = join(arguments.spread, containers.get_item(machine, keyword, value, UNKNOWN))
    return arguments


def _sequence(machine: Machine, node: ast.Tuple | ast.List | ast.Set, one_round: Value = ()) -> Value:
    kind, values = type(node).__name__.lower(), [machine.evaluate(part) for part in node.elts]
    if kind != "set" and not any(isinstance(part, ast.Starred) for part in node.elts):
        return (machine.sequence((node, one_round) if one_round else node, kind, values),)
    members = (
        containers.members(machine, part, value) if isinstance(part, ast.Starred) else value
        for part, value in zip(node.elts, values, strict=True)
    )
    return (machine.container(node, kind, rest=join(*members)),)


def _dict(machine: Machine, node: ast.Dict) -> Value:
    if holders.only_holds_variables(machine, node):
        return holders.new_holder(machine, node, is_dict=True)
    mapping = machine.container(node, "dict")
    for key, item in zip(node.keys, node.values, strict=True):
        if key:
            containers.put(machine, mapping, machine.evaluate(key), machine.evaluate(item))
        else:
            containers.update(machine, node, mapping, machine.evaluate(item))
    return (mapping,)


def _comprehension(
    machine: Machine, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
) -> Value:
    iterable = machine.evaluate(node.generators[0].iter)
    scope = machine.frame.module.syntax.scopes.by_node[node]
    with machine.inside(machine.frame, scope), machine.looping(node):
        taken = containers.members(machine, node.generators[0].iter, iterable)
        if isinstance(node, ast.DictComp):
            return (_dict_comprehension(machine, node, taken),)
        kind = "list" if isinstance(node, ast.ListComp) else "iterable"
        if isinstance(node.elt, ast.Tuple) and len(node.elt.elts) == 2:
            return (machine.container(node, kind, rest=_pairs(machine, node, node.elt, taken)),)
        _bind_generators(machine, node.generators, taken)
        return (machine.container(node, kind, rest=machine.evaluate(node.elt)),)


def _bind_generators(machine: Machine, generators: list[ast.comprehension], taken: Value) -> None:
    """`taken` is what the first one takes."""
    for index, generator in enumerate(generators):
        if index:
            taken = containers.members(machine, generator.iter, machine.evaluate(generator.iter))
        assign(machine, generator.target, taken)
        for condition in generator.ifs:
            machine.evaluate(condition)


def _dict_comprehension(machine: Machine, node: ast.DictComp, taken: Value) -> Container:
    mapping = machine.container(node, "dict")
    for one_round in containers.rounds(taken):
        _bind_generators(machine, node.generators, one_round)
        key, value = machine.evaluate(node.key), machine.evaluate(node.value)
        if containers.is_known_key(key):
            containers.put(machine, mapping, key, value)
            mapping.optional.update(key)
        else:
            mapping.rest, mapping.keys = join(mapping.rest, value), join(mapping.keys, key)
    return mapping


def _pairs(
    machine: Machine, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, pair: ast.Tuple, taken: Value
) -> Value:
    """A tuple for each known key, as `dict((key, f(value)) for key, value in ...)` needs."""
    found: list[Value] = []
    for one_round in containers.rounds(taken):
        _bind_generators(machine, node.generators, one_round)
        found.append(
            _record(machine, pair, _sequence(machine, pair, one_round if one_round != taken else ()))
        )
    return join(*found)


def _operation(machine: Machine, node: ast.BinOp | ast.UnaryOp | ast.Compare) -> Value:
    if isinstance(node, ast.BinOp):
        operands = [machine.evaluate(node.left), machine.evaluate(node.right)]
        # Only literals are folded, since a variable may have other values on a loop's later rounds.
        number = written_integer(node)
        return combine(machine, node, node.op, operands) if number is None else (Const(number),)
    if isinstance(node, ast.Compare):
        operands = [machine.evaluate(operand) for operand in (node.left, *node.comparators)]
        if isinstance(node.ops[0], (ast.Is, ast.IsNot, ast.In, ast.NotIn, ast.Eq, ast.NotEq)):
            # None of these was an op in TF1.
            if NONE in operands:
                tensors.note_unknown_size_test(machine, node, join(*operands))
            is_equality = isinstance(node.ops[0], (ast.Eq, ast.NotEq))
            return arithmetic.equality_result(machine, node, operands) if is_equality else NUMBER
        return combine(machine, node, node.ops[0], operands)
    operand = machine.evaluate(node.operand)
    if isinstance(node.op, ast.Not):
        tensors.note_unknown_size_test(machine, node, operand)
    constant = only(operand, Const)
    if isinstance(node.op, ast.USub) and constant and isinstance(constant.value, (int, float)):
        return (Const(-constant.value),)
    return combine(machine, node, node.op, [operand])


def combine(machine: Machine, node: ast.AST, operator: ast.AST, operands: list[Value]) -> Value:
    everything = join(*operands)
    if atoms(everything, Tensor) and not is_text(operands[0]):
        machine.note_op(node)
        return controlled(machine, node, tensors.operator_result(operator, operands))
    if isinstance(operator, ast.Mod) and is_text(operands[0]):
        spread = (
            atom.members() if isinstance(atom, Container) and atom.kind == "tuple" else (atom,)
            for atom in operands[1]
        )
        return printing.as_text(machine, node, list(spread))
    if isinstance(operator, (ast.Add, ast.Mult)) and (lists := atoms(everything, Container)):
        parts = [exact_items(operand) for operand in operands]
        if isinstance(operator, ast.Add) and parts[0] is not None and parts[1] is not None:
            return (machine.sequence(node, lists[0].kind, parts[0] + parts[1]),)
        members = join(*(containers.members(machine, node, (atom,)) for atom in lists))
        others = [atom for atom in everything if isinstance(operator, ast.Add) and atom not in lists]
        return (machine.container(node, lists[0].kind, rest=join(members, UNKNOWN if others else ())),)
    if Static("dimension") in everything:
        return (Static("dimension"),)
    if numpy_values(everything) and not any(map(is_text, operands)):
        return arithmetic.operator_result(machine, node, operator, operands)
    if all(map(is_number, operands)):
        return NUMBER
    if any(map(is_text, operands)):
        return TEXT
    is_array = any(atom.origin.startswith("numpy") for atom in atoms(everything, Opaque))
    return machine.opaque(node, "numpy" if is_array else "")


def is_text(value: Value) -> bool:
    return all(atom in TEXT or (isinstance(atom, Const) and isinstance(atom.value, str)) for atom in value)


def is_number(value: Value) -> bool:
    return all(map(is_python_number, value))


def _formatted(machine: Machine, node: ast.JoinedStr) -> Value:
    fields = (part for part in ast.walk(node) if isinstance(part, ast.FormattedValue))
    return printing.as_text(machine, node, [machine.evaluate(field.value) for field in fields])


def _either(machine: Machine, node: ast.BoolOp | ast.IfExp) -> Value:
    if isinstance(node, ast.BoolOp):
        *tested, last = map(machine.evaluate, node.values)
        tensors.note_unknown_size_test(machine, node, join(*tested))
        return join(*tested, last)
    tensors.note_unknown_size_test(machine, node, machine.evaluate(node.test))
    return join(machine.evaluate(node.body), machine.evaluate(node.orelse))


def _named(machine: Machine, node: ast.NamedExpr) -> Value:
    value = machine.evaluate(node.value)
    assign(machine, node.target, value)
    return value


def _yield(machine: Machine, node: ast.Yield | ast.YieldFrom) -> Value:
    value = machine.evaluate(node.value) if node.value else NONE
    if isinstance(node, ast.YieldFrom):
        value = containers.members(machine, node, value)
    machine.frame.returned = (machine.container(machine.frame.scope.node, "iterable", rest=value),)
    return UNKNOWN


def make_function(machine: Machine, node: FunctionNode | ast.Lambda) -> Function:
    def make() -> Function:
        scope = machine.frame.module.syntax.scopes.by_node[node]
        machine.functions.append(Function(node, machine.frame, scope, routine_of(machine.frame.module, node)))
        return machine.functions[-1]

    function, signature = machine.allocate(node, make), node.args
    positional = reversed([*signature.posonlyargs, *signature.args])
    for parameter, default in (
        *zip(positional, reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ):
        if default:
            function.defaults[parameter.arg] = machine.evaluate(default)
    decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
    function.decorators = frozenset(map(_decorator_name, leaves(join(*map(machine.evaluate, decorators)))))
    function.escapes |= not function.decorators <= _PLAIN_DECORATORS
    return function


def _decorator_name(decorator: Atom) -> str:
    if isinstance(decorator, Opaque):
        return decorator.origin.rpartition(".")[2]
    return decorator.dotted.rpartition(".")[2] if isinstance(decorator, External) else ""


_HANDLERS: dict[type, Callable[[Machine, Any], Value]] = {
    ast.Attribute: _attribute,
    ast.BinOp: _operation,
    ast.BoolOp: _either,
    ast.Call: _call,
    ast.Compare: _operation,
    ast.Constant: lambda _, node: (Const(node.value),),
    ast.Dict: _dict,
    ast.IfExp: _either,
    ast.JoinedStr: _formatted,
    ast.Lambda: lambda machine, node: (make_function(machine, node),),
    ast.List: _sequence,
    ast.Name: _name,
    ast.NamedExpr: _named,
    ast.Set: _sequence,
    ast.Slice: _slice,
    ast.Starred: lambda machine, node: machine.evaluate(node.value),
    ast.Subscript: _subscript,
    ast.Tuple: _sequence,
    ast.UnaryOp: _operation,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
    **dict.fromkeys(COMPREHENSIONS, _comprehension),
}
