"""NumPy 1 kept an array's type beside a wider NumPy scalar. NumPy 2 takes the scalar's.

    pixels / np.sqrt(2)  ->  pixels / float(np.sqrt(2))

This is done only for arrays that go on into TensorFlow, where `float64` in the place of `float32` shows.
"""

import ast

from migrate_tfdata.analysis.values import Promotion, numpy_values
from migrate_tfdata.rules.libraries.context import Context
from migrate_tfdata.rules.libraries.uses import Use
from migrate_tfdata.symbols.dtypes import is_float

_WHY = "NumPy 2 would give the array this scalar's type"


def is_needed(context: Context, promotion: Promotion, uses: set[Use]) -> bool:
    # An array that is changed in place keeps its type.
    return Use.DATA in uses and not isinstance(promotion.operation, ast.AugAssign)


def rewrite(context: Context, promotion: Promotion, uses: set[Use]) -> None:
    scalar, array = context.value(promotion.operand), context.value(promotion.partner or promotion.operand)
    is_scalar = sum(one.rank == 0 for one in numpy_values(scalar)) == len(scalar)
    is_float_array = sum(bool(one.rank) and is_float(one.dtype) for one in numpy_values(array)) == len(array)
    plain = context.draft.builtin("float") if is_scalar and is_float_array else None
    context.wrap(promotion.operand, plain or context.draft.helper("by_value"), _WHY)
