"""Arithmetic by NumPy 1's rules, noting each operation to which NumPy 2 would give another type."""

import ast
from collections.abc import Iterator
from itertools import permutations

from migrate_tfdata.analysis.arrays.types import (
    ArrayType,
    broadcast_rank,
    converted_type,
    new_value,
    type_of,
)
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import (
    NUMBER,
    SOME_AXES,
    UNKNOWN,
    WIDE,
    Argument,
    Arguments,
    Array,
    Atom,
    Const,
    Container,
    Fetched,
    Opaque,
    Promotion,
    Promotions,
    Static,
    Value,
    atoms,
    is_python_number,
    join,
    leaves,
    numpy_values,
)
from migrate_tfdata.symbols.dtypes import NARROW, holding, is_float, is_integer, widened

UNSURE = (None, WIDE)


def operand_nodes(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    return [node.target, node.value] if isinstance(node, ast.AugAssign) else []


def operator_result(machine: Machine, node: ast.AST, operator: ast.AST, operands: list[Value]) -> Value:
    nodes = dict(enumerate(operand_nodes(node)))
    return result(machine, node, operator, [Argument(one, nodes.get(i)) for i, one in enumerate(operands)])


def result(machine: Machine, node: ast.AST, operator: ast.AST, operands: list[Argument]) -> Value:
    """At least one of the operands may be a NumPy value."""
    everything = join(*(operand.value for operand in operands))
    if isinstance(operator, (ast.cmpop, ast.Not)):
        ranks = [converted_type(operand.value).rank for operand in operands]
        types = [ArrayType("bool", broadcast_rank(ranks), is_guessed=converted_type(everything).is_guessed)]
    elif len(operands) == 1:
        types = [type_of(atom) for atom in numpy_values(everything)]
    else:
        pairs = permutations(operands, 2)
        types = [made for pair in pairs for made in _types(machine, node, operator, *pair)]
    is_ever_plain = all(len(numpy_values(operand.value)) < len(operand.value) for operand in operands)
    is_guessed = all(isinstance(atom, Array) and not atom.origin for atom in numpy_values(everything))
    made = (
        new_value(machine, node, one, everything, "" if is_guessed else "numpy") for one in _merged(types)
    )
    plain = (
        NUMBER if all(is_python_number(a) or numpy_values([a]) for a in everything) else machine.opaque(node)
    )
    return join(tuple(made), plain if is_ever_plain else ())


def _merged(types: list[ArrayType]) -> list[ArrayType]:
    """One for each dtype and rank, so that a long calculation does not multiply them."""
    merged: dict[ArrayType, Promotions] = {}
    for one in types:
        key = one._replace(promotions=frozenset())
        merged[key] = merged.get(key, frozenset()) | one.promotions
    return [key._replace(promotions=promotions) for key, promotions in merged.items()]


def _types(
    machine: Machine, node: ast.AST, operator: ast.AST, operand: Argument, partner: Argument
) -> Iterator[ArrayType]:
    if partner.node is None:
        operand = Argument(operand.value)
    # A value may have hundreds of alternatives, but they are of a few types.
    arrays = dict.fromkeys(map(type_of, numpy_values(partner.value)))
    lists = dict.fromkeys(converted_type((other,)) for other in atoms(partner.value, Container))
    numbers = dict.fromkeys(
        other if isinstance(other, (Const, Static)) or other in NUMBER else UNKNOWN[0]
        for other in partner.value
        if not isinstance(other, (Fetched, Array, Container))
    )
    for own in dict.fromkeys(map(type_of, numpy_values(operand.value))):
        for array in arrays:
            made = _of_two(own, array, operator)
            yield _promoted(machine, made, node, operand, partner, True) if _is_ignored(own, array) else made
        for converted in lists:
            yield _of_two(own, converted, operator)
        for number in numbers:
            made, is_widened = _with_number(own, number, operator)
            yield _promoted(machine, made, node, operand, partner) if is_widened else made


def _promoted(
    machine: Machine,
    made: ArrayType,
    node: ast.AST,
    operand: Argument,
    partner: Argument,
    is_beside_array: bool = False,
) -> ArrayType:
    """An operand that is not written out, as with `*args`, cannot be rewritten and so is not noted."""
    if operand.node is None:
        return made
    promotion = Promotion(node, operand.node, partner.node, is_beside_array)
    machine.trace.promotions[promotion] = machine.frame.module
    return made._replace(promotions=made.promotions | {promotion})


def _is_widened_already(value: ArrayType) -> bool:
    return any(not promotion.is_beside_array for promotion in value.promotions)


def _with_number(own: ArrayType, number: Atom, operator: ast.AST) -> tuple[ArrayType, bool]:
    """What is not known is taken for a Python number. Also says whether NumPy 1 may have widened."""
    constant = number.value if isinstance(number, Const) else None
    dtype, is_known = own.dtype, is_python_number(number) or isinstance(number, Static)
    is_guessed = own.is_guessed or not is_known
    if isinstance(operator, ast.Div) or isinstance(constant, float):
        dtype = dtype if is_float(dtype) else WIDE if dtype in UNSURE else "float64"
    elif dtype == "bool":
        dtype = WIDE
    elif dtype and is_integer(dtype) and isinstance(constant, int):
        dtype = holding(dtype, constant)
    else:
        # The number may be a float, or more than the type holds.
        is_guessed |= is_integer(dtype)
    # NumPy 1 gave a float for a scalar of this type, and NumPy 2 wraps round below zero.
    may_wrap = own.dtype == "uint64" and isinstance(operator, ast.Sub)
    if own.rank == 0:
        dtype = "float64" if may_wrap else widened(dtype or WIDE)
    is_narrow = own.dtype in NARROW or own.dtype in UNSURE or may_wrap
    is_float64_anyway = is_integer(own.dtype) and (
        isinstance(operator, ast.Div) or isinstance(constant, float)
    )
    is_widened = is_narrow and not own.rank and not is_float64_anyway and not _is_widened_already(own)
    rank = SOME_AXES if own.rank and not is_known else own.rank
    return ArrayType(dtype, rank, own.promotions, is_guessed), is_widened


def _is_ignored(scalar: ArrayType, array: ArrayType) -> bool:
    """Whether NumPy 1 kept an array's type where NumPy 2 may take this scalar's."""
    if scalar.rank != 0 or array.rank == 0 or not (array.dtype in NARROW or array.dtype in UNSURE):
        return False
    if scalar.dtype == array.dtype or (is_float(scalar.dtype) and is_integer(array.dtype)):
        return False
    return scalar.dtype in ("float64", "int32", "int64") or (scalar.dtype in UNSURE and array.dtype in NARROW)


def _of_two(first: ArrayType, second: ArrayType, operator: ast.AST) -> ArrayType:
    is_guessed, promotions = first.is_guessed or second.is_guessed, first.promotions | second.promotions
    dtype = first.dtype if first.dtype == second.dtype else WIDE
    if (first.rank == 0) != (second.rank == 0):
        scalar, array = (first, second) if first.rank == 0 else (second, first)
        if is_float(array.dtype) or (is_integer(array.dtype) and is_integer(scalar.dtype)):
            dtype = array.dtype
            is_guessed |= array.rank is None or is_integer(dtype)
        promotions = array.promotions if array.rank else promotions
    elif "float64" in (first.dtype, second.dtype):
        dtype = "float64"
    if isinstance(operator, ast.Div) and not is_float(dtype):
        dtype = WIDE if dtype in UNSURE else "float64"
    rank = None if isinstance(operator, ast.MatMult) else broadcast_rank([first.rank, second.rank])
    return ArrayType(dtype, rank, promotions, is_guessed)


def equality_result(machine: Machine, node: ast.AST, operands: list[Value]) -> Value:
    """`==` and `!=`, which compare arrays element by element."""
    everything = join(*operands)
    if any(isinstance(atom, Const) and not is_python_number(atom) for atom in everything):
        return NUMBER
    if numpy_values(everything):
        return operator_result(machine, node, ast.Eq(), operands)
    may_be_array = not all(map(is_python_number, atoms(everything, Opaque)))
    return machine.opaque(node) if may_be_array else NUMBER


def total(machine: Machine, node: ast.AST, terms: Value, arguments: Arguments) -> Value:
    """The builtin `sum`, which starts at the Python number 0."""
    starts_at_a_number = all(map(is_python_number, join(*arguments.values()[1:])))
    types = []
    for term in map(type_of, numpy_values(terms)):
        made, is_widened = _with_number(term, Const(0), ast.Add())
        if is_widened and arguments.positional and starts_at_a_number:
            made = _promoted(machine, made, node, arguments.positional[0], Argument(NUMBER))
        # The sum of nothing is the Python number.
        types.append(made._replace(is_guessed=True))
    return tuple(new_value(machine, node, one, terms, "builtins.sum") for one in _merged(types))


def quantile(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """One percentile or quantile of a whole array, which had 64 bits. Empty for any other."""
    if len(arguments.values()) != 2 or len(arguments.positional) != 2 or not isinstance(node, ast.Call):
        return ()
    array, share = arguments.positional
    if not all(map(is_python_number, share.value)):
        return ()
    made, dtype = ArrayType("float64", 0), converted_type(array.value).dtype
    if dtype in ("float32", WIDE):
        made = _promoted(machine, made, node, Argument((), node), share)
    return (new_value(machine, node, made, tuple(leaves(array.value))),)


def rounded(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    """The builtin `round` keeps a NumPy scalar's type. Empty for other values."""
    given = arguments.first()
    if len(arguments.values()) < 2 or not numpy_values(given):
        return ()
    return operator_result(machine, node, ast.UAdd(), [given])


def builtin_result(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    """`pow` and `divmod`. Empty unless they are given a NumPy value."""
    if len(arguments.positional) != 2 or not numpy_values(join(*arguments.values())):
        return ()
    if name == "pow":
        return result(machine, node, ast.Pow(), arguments.positional)
    part = result(machine, node, ast.FloorDiv(), arguments.positional)
    return (machine.sequence(node, "tuple", [part, part]),)
