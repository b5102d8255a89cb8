"""Comparisons that NumPy 2 answers otherwise.

    accuracy >= 0.9  ->  float(accuracy) >= 0.9

NumPy 1 compared a `float32` scalar with the Python float itself. NumPy 2 rounds that to `float32` first.
"""

import ast
import struct
from itertools import pairwise, permutations

from migrate_tfdata.analysis.values import (
    WIDE,
    Const,
    External,
    Opaque,
    Value,
    atoms,
    leaves,
    numpy_values,
)
from migrate_tfdata.rules.libraries.context import Context, is_named_like_a_scalar, may_be_float
from migrate_tfdata.symbols.dtypes import NARROW_FLOATS, is_float

_BY_VALUE = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn)
_TESTS = (ast.Assert, ast.BoolOp, ast.If, ast.IfExp, ast.While, ast.comprehension)
_LARGEST_FLOAT32 = 3e38


def rewrite(context: Context) -> None:
    for node in context.values:
        if isinstance(node, ast.Compare) and all(isinstance(op, _BY_VALUE) for op in node.ops):
            pairs = [
                pair for sides in pairwise([node.left, *node.comparators]) for pair in permutations(sides)
            ]
            for side in dict.fromkeys(one for one, other in pairs if _is_rounded(context, node, one, other)):
                _widen(context, side)
            for side, other in pairs:
                _report_empty_list(context, node, side, other)


def _is_rounded(context: Context, node: ast.Compare, side: ast.expr, limit: ast.expr) -> bool:
    scalars = [one for one in numpy_values(context.value(side)) if not one.rank]
    limits = tuple(leaves(context.value(limit)))
    # What was computed with a Python number is widened there.
    if numpy_values(limits) or any(one.promotions for one in scalars):
        return False
    scalars = [one for one in scalars if may_be_float(one)]
    is_inexact = any(_is_inexact(atom.value) for atom in atoms(limits, Const))
    is_setting = (
        not isinstance(node.ops[0], (ast.In, ast.NotIn))
        and isinstance(limit, (ast.Attribute, ast.Name))
        and atoms(limits, Opaque) + atoms(limits, External)
    )
    if any(one.dtype in NARROW_FLOATS and one.rank == 0 for one in scalars):
        return is_inexact or bool(is_setting)
    is_scalar = any(one.rank == 0 for one in scalars) or isinstance(context.parent(node), _TESTS)
    dtypes = {one.dtype for one in scalars}
    may_be_float32 = bool(dtypes & {None, WIDE}) and (is_scalar or is_named_like_a_scalar(side))
    return is_inexact and (may_be_float32 or bool(dtypes & NARROW_FLOATS))


def _is_inexact(number: object) -> bool:
    if not isinstance(number, (int, float)) or not abs(number) < _LARGEST_FLOAT32:
        return False
    return bool(struct.unpack("f", struct.pack("f", number))[0] != number)


def _is_float_scalar(value: Value) -> bool:
    return sum(
        one.rank == 0 and is_float(one.dtype) and not one.is_guessed for one in numpy_values(value)
    ) == len(value)


def _widen(context: Context, side: ast.expr) -> None:
    plain = context.draft.builtin("float") if _is_float_scalar(context.value(side)) else None
    why = "NumPy 2 would round the other side to this scalar's type"
    context.wrap(side, plain or context.draft.helper("widen_scalar"), why)


def _report_empty_list(context: Context, node: ast.Compare, side: ast.expr, other: ast.expr) -> None:
    is_empty_list = isinstance(other, ast.List) and not other.elts
    if is_empty_list and any(one.rank and not one.is_guessed for one in numpy_values(context.value(side))):
        context.report(node, "NumPy 2 raises when an array is compared with `[]`; test its `len` instead")
