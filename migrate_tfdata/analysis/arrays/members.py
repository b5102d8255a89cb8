"""The items, attributes and methods of NumPy values."""

import ast

from migrate_tfdata.analysis.arrays import functions
from migrate_tfdata.analysis.arrays.types import rank_after_index, type_of, view
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import (
    NUMBER,
    UNKNOWN,
    Argument,
    Arguments,
    Fetched,
    Method,
    NumPyValue,
    Static,
    Value,
)
from migrate_tfdata.symbols.curated import names

_WRITING = names("byteswap fill itemset partition put resize setflags sort")
_TO_PYTHON = names(
    "decode endswith item join lower replace rstrip split startswith strip tobytes tolist tostring upper"
)
_OF_A_DICT = names("get items values")


def item(machine: Machine, node: ast.AST, owner: NumPyValue, key: Value) -> Value:
    if not isinstance(owner, Fetched):
        machine.escape(node, key)
    # Where it may be a dict of scalars, its items are those.
    rank = 0 if owner.rank == 0 and owner.is_guessed else rank_after_index(owner.rank, key)
    # Only an array has items, so no scalar was widened on the way to it.
    promotions = frozenset(one for one in owner.promotions if one.is_beside_array or owner.rank)
    return (view(machine, node, owner, type_of(owner)._replace(rank=rank, promotions=promotions)),)


def attribute(machine: Machine, node: ast.AST, owner: NumPyValue, name: str) -> Value:
    if name in ("itemsize", "nbytes", "ndim", "size"):
        return NUMBER
    if name in ("T", "real"):
        return (owner,)
    if name == "flat":
        return (view(machine, node, owner, type_of(owner)._replace(rank=1)),)
    if name == "dtype":
        return machine.opaque(node, "numpy.dtype", None if owner.is_guessed else owner.dtype)
    if name == "shape":
        return (Static("shape", of_tensor=False),)
    is_method = functions.is_known(name) or name in _WRITING | _TO_PYTHON | _OF_A_DICT | {"astype"}
    if isinstance(owner, Fetched) and not is_method:
        # It is a field of a structure, or a method that may do anything.
        return (Fetched(owner.run, is_guessed=True),)
    return (Method(owner, name),)


def call_method(machine: Machine, node: ast.AST, owner: NumPyValue, name: str, arguments: Arguments) -> Value:
    """Empty for a method that is not known."""
    if name in _WRITING:
        machine.change(node, owner)
        return machine.opaque(node)
    if name == "tolist" and owner.rank:
        return (machine.container(node, "list", rest=NUMBER if owner.rank == 1 else UNKNOWN),)
    if name in _TO_PYTHON:
        return NUMBER if name == "item" and owner.dtype not in (None, "string") else machine.opaque(node)
    if name == "astype":
        return functions.converted(machine, node, (owner,), arguments.first())
    if name in _OF_A_DICT:
        member = item(machine, node, owner, UNKNOWN)
        pair = (machine.sequence((node, "pair"), "tuple", [UNKNOWN, member]),)
        if name == "get":
            return member + tuple(atom for default in arguments.values()[1:] for atom in default)
        return (machine.container(node, "iterable", rest=pair if name == "items" else member),)
    if not functions.is_known(name):
        return ()
    given = arguments.positional
    if name == "reshape" and len(given) > 1:
        given = [Argument((machine.sequence((node, "shape"), "tuple", [size.value for size in given]),))]
    as_function = Arguments([Argument((owner,)), *given], arguments.keywords, arguments.spread)
    return functions.call(machine, node, f"numpy.{name}", as_function)
