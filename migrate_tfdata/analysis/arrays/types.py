"""The type of a NumPy value, and the atoms that carry one."""

import ast
from typing import NamedTuple

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    SOME_AXES,
    WIDE,
    Array,
    Atom,
    Const,
    Container,
    External,
    Fetched,
    NumPyValue,
    Opaque,
    Promotions,
    Static,
    Value,
    atoms,
    join,
    numpy_values,
    only,
)
from migrate_tfdata.symbols.dtypes import dtype_spelled

_PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64", str: "string", bytes: "string"}


class ArrayType(NamedTuple):
    dtype: str | None = None
    rank: int | None = None
    promotions: Promotions = frozenset()
    is_guessed: bool = False


def type_of(atom: NumPyValue) -> ArrayType:
    return ArrayType(atom.dtype, atom.rank, atom.promotions, atom.is_guessed)


def new_value(
    machine: Machine, node: ast.AST, made: ArrayType, inputs: Value = (), origin: str = "numpy"
) -> NumPyValue:
    """A value with memory of its own. What is computed from a fetched value counts as fetched."""
    if atoms(inputs, Fetched):
        return Fetched(None, *made)
    if made.dtype == WIDE and origin and not any(array.dtype == WIDE for array in atoms(inputs, Array)):
        # Among arrays, this dtype marks those that come from a model.
        made = made._replace(dtype=None)

    def make() -> Array:
        array = Array(origin, made.dtype, 0, node, made.rank, made.promotions, made.is_guessed)
        array.views.append(array)
        return array

    return machine.allocate((node, origin, made), make)


def view(machine: Machine, node: ast.AST, whole: NumPyValue, made: ArrayType) -> NumPyValue:
    """A value that may share the memory of another."""
    if isinstance(whole, Fetched):
        return Fetched(whole.run, *made)

    def make() -> Array:
        whole.views.append(
            Array(whole.origin, made.dtype, 0, node, made.rank, made.promotions, made.is_guessed, whole.views)
        )
        return whole.views[-1]

    return machine.allocate((node, whole.views[0], made), make)


def dtype_given(value: Value) -> str | None:
    """The dtype that an argument such as `np.uint8`, `float` or `"<f4"` names."""
    if named := only(value, External):
        return dtype_spelled(named.dotted.rpartition(".")[2])
    if described := only(value, Opaque):
        return described.dtype if described.origin == "numpy.dtype" else None
    text = only(value, Const)
    return dtype_spelled(text.value) if text and isinstance(text.value, str) else None


def with_one_more_axis(rank: int | None) -> int:
    return SOME_AXES if rank is None or rank == SOME_AXES else rank + 1


def with_one_axis_less(rank: int | None) -> int | None:
    return rank - 1 if rank and rank > 0 else None


def rank_of_shape(shape: Value) -> int | None:
    sizes = only(shape, Container)
    if sizes:
        return SOME_AXES if sizes.rest else len(sizes.items)
    is_one_size = all(atom in NUMBER or isinstance(atom, Const) for atom in shape)
    return 1 if is_one_size else SOME_AXES


def broadcast_rank(ranks: list[int | None]) -> int | None:
    known = [rank for rank in ranks if rank is not None and rank != SOME_AXES]
    if len(known) == len(ranks):
        return max(known, default=None)
    return SOME_AXES if any(ranks) else None


def converted_type(value: Value, known: dict[Container, ArrayType] | None = None) -> ArrayType:
    """The type that `np.asarray` would give a value, as far as its alternatives agree."""
    known = {} if known is None else known
    types = [_converted_type(atom, known) for atom in value]
    dtypes, ranks = {one.dtype for one in types}, {one.rank for one in types}
    if len(dtypes) > 1:
        has_float64 = "float64" in dtypes and not dtypes & {None, "string"}
        dtypes = {"float64" if has_float64 else WIDE if dtypes & {WIDE, "int64", "float64"} else None}
    return ArrayType(
        next(iter(dtypes), None),
        next(iter(ranks)) if len(ranks) == 1 else SOME_AXES if ranks and all(ranks) else None,
        Promotions().union(*(one.promotions for one in types)),
        any(one.is_guessed for one in types),
    )


def _converted_type(atom: Atom, known: dict[Container, ArrayType]) -> ArrayType:
    if isinstance(atom, (Fetched, Array)):
        return type_of(atom)
    if isinstance(atom, Const) and type(atom.value) in _PYTHON_TYPES:
        return ArrayType(_PYTHON_TYPES[type(atom.value)], 0)
    if isinstance(atom, Container) and atom.kind in ("list", "tuple", "iterable"):
        if atom not in known:
            # A list may hold itself, as far as the analysis can tell.
            known[atom] = ArrayType()
            member = converted_type(atom.members(), known)
            known[atom] = member._replace(rank=with_one_more_axis(member.rank))
        return known[atom]
    if isinstance(atom, Opaque) and atom.origin.startswith("PIL.Image."):
        return ArrayType("uint8", SOME_AXES, is_guessed=True)
    if isinstance(atom, Opaque) and atom.origin == "text":
        return ArrayType("string", 0)
    if isinstance(atom, Static) and atom.kind == "shape":
        return ArrayType(WIDE, 1)
    is_size = isinstance(atom, Static) and atom.kind == "dimension"
    return ArrayType(WIDE, 0) if atom in NUMBER or is_size else ArrayType()


def rank_after_index(rank: int | None, key: Value) -> int | None:
    several = only(key, Container)
    parts = list(several.items.values()) if several and several.kind == "tuple" else [key]
    slices = [part for part in parts if any(atom.kind == "slice" for atom in atoms(part, Container))]
    integers = [part for part in parts if all(map(_is_integer, part))]
    is_basic = len(slices) + len(integers) + parts.count((Const(...),)) == len(parts)
    if is_basic and rank and rank >= len(slices) + len(integers):
        return rank - len(integers)
    takes_several = any(atoms(part, Container) or part == NONE for part in parts)
    return SOME_AXES if takes_several or any(one.rank for one in numpy_values(join(*parts))) else None


def _is_integer(atom: Atom) -> bool:
    if isinstance(atom, (Fetched, Array)):
        return atom.rank == 0
    return atom in NUMBER or (isinstance(atom, Const) and isinstance(atom.value, int))
