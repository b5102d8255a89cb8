"""NumPy 2 raises for a Python integer that an array's type does not hold.

    pixels * 256, np.uint8(-1)  ->  pixels.astype(np.uint16) * 256, np.uint8(np.array(-1))

In arithmetic NumPy 1 took a type that holds it, and where it was stored it wrapped round.
"""

import ast
from itertools import permutations

from migrate_tfdata.analysis.arrays.functions import DTYPE_POSITIONS, OPERATORS
from migrate_tfdata.analysis.arrays.types import dtype_given
from migrate_tfdata.analysis.values import NUMBER, Const, External, atoms, leaves, numpy_values
from migrate_tfdata.rules.libraries.context import Context, argument
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.dtypes import NARROW_INTEGERS, SMALL_INTEGERS, holding, holds

_WHY = "NumPy 2 refuses a Python integer that the array's type does not hold"
_VALUE_POSITIONS = {"array": 0, "asarray": 0, "full": 1, "full_like": 1}


def rewrite(context: Context) -> None:
    for node in context.values:
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Div):
            for array, number in permutations([node.left, node.right]):
                _widen_array(context, array, number)
        statement = context.draft.syntax.parents.get(node)
        if isinstance(statement, (ast.Assign, ast.AugAssign)) and node is statement.value:
            _rewrite_store(context, statement)
    for call, name in context.numpy_calls(frozenset(OPERATORS) - names("divide true_divide")):
        for array, number in permutations(call.args[1:] if name == "where" else call.args, 2):
            _widen_array(context, array, number)
    for call, name in context.numpy_calls(NARROW_INTEGERS.union(_VALUE_POSITIONS)):
        dtype = argument(call, "dtype", DTYPE_POSITIONS.get(name))
        if given := argument(call, "fill_value", _VALUE_POSITIONS.get(name, 0)):
            _wrap_round(context, given, {dtype_given(context.value(dtype)) if dtype else name})


def _rewrite_store(context: Context, statement: ast.Assign | ast.AugAssign) -> None:
    if isinstance(statement, ast.AugAssign):
        if _unheld(context, statement.target, statement.value):
            context.wrap(statement.value, context.draft.helper("by_value"), _WHY)
    elif isinstance(target := statement.targets[0], ast.Subscript):
        _wrap_round(
            context, statement.value, {one.dtype for one in numpy_values(context.value(target.value))}
        )


def _unheld(context: Context, array: ast.expr, number: ast.expr) -> list[str]:
    """The array's possible dtypes that do not hold the number. Scalars are another rule's."""
    integer = context.integer(number)
    arrays = (one for one in numpy_values(context.value(array)) if one.rank != 0)
    dtypes = (one.dtype for one in arrays if one.dtype in NARROW_INTEGERS)
    return [] if integer is None else [dtype for dtype in dtypes if dtype and not holds(dtype, integer)]


def _may_be_unheld(context: Context, array: ast.expr, number: ast.expr) -> bool:
    """For a number that is known only at run time, beside an array of 8 or 16 bits."""
    dtypes = {one.dtype for one in numpy_values(context.value(array)) if one.rank} & SMALL_INTEGERS
    given = context.value(number)
    is_open = context.integer(number) is None and any(
        one in NUMBER or isinstance(one, External) for one in given
    )
    integers = [one.value for one in atoms(given, Const) if isinstance(one.value, int)]
    return any(is_open or not all(holds(dtype, one) for one in integers) for dtype in filter(None, dtypes))


def _widen_array(context: Context, array: ast.expr, number: ast.expr) -> None:
    dtypes, value, draft = _unheld(context, array, number), context.value(array), context.draft
    # A function such as `clip` has several numbers for one array.
    is_alone = not isinstance(call := context.parent(array), ast.Call) or "clip" not in ast.unparse(call.func)
    if not dtypes and not _may_be_unheld(context, array, number):
        return
    is_known = is_alone and len(set(dtypes)) == 1 and len(dtypes) == len(value)
    if is_known and all(one.rank and not one.is_guessed for one in numpy_values(value)):
        dtype = holding(dtypes[0], context.integer(number) or 0)
        context.append(array, f".astype({draft.numpy}.{dtype})", _WHY)
    else:
        context.wrap(number, draft.helper("by_value"), _WHY)


def _wrap_round(context: Context, given: ast.expr, dtypes: set[str | None]) -> None:
    """NumPy's own integers still wrap round."""
    constants = (atom.value for atom in atoms(leaves(context.value(given)), Const))
    integers = [one for one in (*constants, context.integer(given)) if isinstance(one, int)]
    if any(not holds(dtype, one) for dtype in NARROW_INTEGERS & dtypes for one in integers):
        context.wrap(given, f"{context.draft.numpy}.array", _WHY)
