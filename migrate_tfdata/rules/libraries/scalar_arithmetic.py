"""NumPy 1 gave 64 bits for a scalar and a Python number. NumPy 2 keeps the scalar's own type.

    row[0] * 256 + row[1]  ->  np.int64(row[0]) * 256 + row[1]

A scalar is widened only where the narrow result would show.
"""

import ast
import re

from migrate_tfdata.analysis.array_facts import decodes_small_integers
from migrate_tfdata.analysis.values import (
    WIDE,
    Array,
    Const,
    External,
    Fetched,
    NumPyValue,
    Promotion,
    Static,
    Value,
    is_python_number,
    leaves,
    numpy_values,
)
from migrate_tfdata.rules.libraries.context import Context, is_named_like_a_scalar
from migrate_tfdata.rules.libraries.uses import Use, grows, keeps_python_numbers
from migrate_tfdata.symbols.dtypes import NARROW_FLOATS, NARROW_INTEGERS, SMALL_INTEGERS, is_float, is_integer

_WHY = "NumPy 2 would do this arithmetic in the scalar's own narrow type"
_COUNTER_NAME = re.compile(r"(step|iter|iteration|epoch)s?(_(val|value|num|count|np|))?\W*$", re.IGNORECASE)
_LOSS_NAME = re.compile(r"loss|cost|^l_?$", re.IGNORECASE)
_SMALL_TYPE = re.compile(r"int8|int16")


def is_needed(context: Context, promotion: Promotion, uses: set[Use]) -> bool:
    scalars = _scalars(context, promotion)
    operation, dtypes = promotion.operation, {scalar.dtype for scalar in scalars}
    if not scalars or _is_stored_in_an_array(context, operation):
        return False
    is_surely_scalar = any(scalar.rank == 0 for scalar in scalars) or promotion.partner is None
    if not is_surely_scalar and (Use.ARRAY in uses or context.is_used_as_array(promotion.operand)):
        return False
    if dtypes & {*SMALL_INTEGERS, "uint64"} or _may_be_small(context, promotion, scalars):
        return True
    # Only a model's or a pipeline's values of unknown type are likely to be narrow.
    if all(isinstance(one, Array) and one.dtype is None for one in scalars):
        return False
    name = ast.unparse(promotion.operand)
    if not is_surely_scalar and promotion.partner and not _is_number(context, promotion.partner):
        return False
    is_sum = Use.ACCUMULATES in uses or promotion.partner is None
    is_sum |= isinstance(operation, ast.AugAssign) and promotion.operand is operation.value
    is_counter = dtypes <= NARROW_INTEGERS or (not dtypes & NARROW_FLOATS and _COUNTER_NAME.search(name))
    if is_counter and not _LOSS_NAME.search(name):
        is_whole = not _is_float_arithmetic(context, promotion)
        return is_whole and (is_sum or Use.DATA in uses or _may_overflow(context, promotion, uses))
    if dtypes <= {None, WIDE} and is_surely_scalar and _may_be_a_large_integer(context, promotion, uses):
        return True
    # The rounding errors of a sum grow with its length, but stay far below the noise in a loss.
    return bool(uses & {Use.DATA, Use.EXACT}) or (is_sum and not _LOSS_NAME.search(name))


def _may_be_small(context: Context, promotion: Promotion, scalars: list[NumPyValue]) -> bool:
    """Data of unknown type may be bytes, in a module that works with such types."""
    is_data = any(one.dtype is None and (isinstance(one, Fetched) or not one.origin) for one in scalars)
    is_named = is_named_like_a_scalar(promotion.operand)
    is_whole = is_data and not is_named and not _is_float_arithmetic(context, promotion)
    draft = context.draft
    return is_whole and bool(
        _SMALL_TYPE.search(draft.text.text) or any(map(decodes_small_integers, draft.module.imported))
    )


def _may_be_a_large_integer(context: Context, promotion: Promotion, uses: set[Use]) -> bool:
    """For a scalar of unknown type that is multiplied by a known integer, other than to give a percentage."""
    factor = promotion.partner and context.integer(promotion.partner)
    is_whole = factor not in (None, 100) and not is_named_like_a_scalar(promotion.operand)
    return is_whole and _may_overflow(context, promotion, uses)


def _may_overflow(context: Context, promotion: Promotion, uses: set[Use]) -> bool:
    operation = promotion.operation
    if Use.GROWS in uses or not isinstance(operation, (ast.BinOp, ast.AugAssign)):
        return True
    return grows(operation.op, context.value(promotion.partner or operation))


def _scalars(context: Context, promotion: Promotion) -> list[NumPyValue]:
    given = numpy_values(leaves(context.value(promotion.operand)))
    if promotion.partner is None:
        # The terms of a vector are scalars too.
        return [one for one in given if not one.rank or one in context.value(promotion.operand)]
    return [one for one in given if not one.rank]


def _is_stored_in_an_array(context: Context, operation: ast.AST) -> bool:
    """What is stored into an array always took the array's type."""
    target = operation.target if isinstance(operation, ast.AugAssign) else None
    return isinstance(target, ast.Subscript) and bool(numpy_values(context.value(target.value)))


def _is_float_arithmetic(context: Context, promotion: Promotion) -> bool:
    operation, partner = promotion.operation, context.value(promotion.partner or promotion.operand)
    is_division = isinstance(operation, (ast.BinOp, ast.AugAssign)) and isinstance(operation.op, ast.Div)
    return is_division or all(isinstance(atom, Const) and isinstance(atom.value, float) for atom in partner)


def rewrite(context: Context, promotion: Promotion, uses: set[Use]) -> None:
    operation, operand, partner, _ = promotion
    draft, kind = context.draft, _known_kind(context.value(operand))
    if partner is None:
        _widen_terms(context, operand)
    elif isinstance(operation, ast.AugAssign) and operand is operation.target:
        # The target cannot be wrapped, but a 64-bit partner widens it just as well.
        is_exact = kind and all(map(is_python_number, context.value(partner)))
        is_whole = kind == "int" and context.integer(partner) is not None
        exact = f"{draft.numpy}.{kind}64" if is_exact and (is_whole or kind == "float") else None
        context.wrap(partner, exact or draft.helper("by_value"), _WHY)
    elif not _is_number(context, partner):
        context.wrap(operand, draft.helper("by_value"), _WHY)
    elif kind and Use.NUMPY not in uses and _suits_python_numbers(context, promotion):
        context.wrap(operand, draft.builtin(kind), _WHY)
    else:
        context.wrap(operand, f"{draft.numpy}.{kind}64" if kind else draft.helper("widen_scalar"), _WHY)


def _known_kind(value: Value) -> str | None:
    """ "int" or "float", for a value that is sure to be a NumPy scalar of that kind."""
    scalars = [one for one in numpy_values(value) if one.rank == 0 and not one.is_guessed]
    if len(scalars) < len(value):
        return None
    if all(is_float(scalar.dtype) or scalar.dtype == "uint64" for scalar in scalars):
        return "float"
    return "int" if all(is_integer(scalar.dtype) for scalar in scalars) else None


def _is_number(context: Context, node: ast.expr) -> bool:
    """An attribute that is not known, such as a flag, is taken for a number."""
    value = context.value(node)
    if any(one.rank for one in numpy_values(value)):
        return False
    is_known = any(is_python_number(atom) or isinstance(atom, (External, Static)) for atom in value)
    return is_known or isinstance(node, ast.Attribute)


def _suits_python_numbers(context: Context, promotion: Promotion) -> bool:
    operation, operand, partner, _ = promotion
    if isinstance(operation, ast.AugAssign) and isinstance(operation.op, (ast.Add, ast.Sub)):
        # The total must hold nothing but Python numbers and these terms.
        totals = numpy_values(context.value(operation.target))
        return all(promotion in total.promotions for total in totals)
    if not isinstance(operation, ast.BinOp) or partner is None:
        return False
    return keeps_python_numbers(operation, context.value(partner), operand is operation.left)


def _widen_terms(context: Context, terms: ast.expr) -> None:
    widen = context.draft.helper("widen_scalar")
    if isinstance(terms, (ast.GeneratorExp, ast.ListComp)):
        context.wrap(terms.elt, widen, _WHY)
    else:
        context.rewrite(terms, _WHY, f"{context.draft.builtin('map')}({widen}, ", terms, ")")
