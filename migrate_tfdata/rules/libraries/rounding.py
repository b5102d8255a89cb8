"""Rounding gave floats in NumPy 1. In NumPy 2 it may give integers.

round(accuracy), np.floor(count)  ->  round(accuracy, 0), np.floor(count, dtype=float)
"""

import ast

from migrate_tfdata.analysis.values import External, numpy_values
from migrate_tfdata.rules.libraries.context import Context, may_be_float
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.dtypes import is_integer

_WHY = "NumPy 2 would round this to an integer, not to a float"


def rewrite(context: Context) -> None:
    for node in context.values:
        is_round = isinstance(node, ast.Call) and context.value(node.func) == (External("builtins.round"),)
        if isinstance(node, ast.Call) and is_round and _keeps_the_result(context, node):
            value = context.value(node.args[0])
            if value and sum(map(may_be_float, numpy_values(value))) == len(value):
                context.add_argument(node, "0", _WHY)
    for call, _ in context.numpy_calls(names("ceil floor trunc")):
        given = numpy_values(context.value(call.args[0])) if _keeps_the_result(context, call) else []
        if given and all(is_integer(one.dtype) and not one.is_guessed for one in given):
            context.add_argument(call, "dtype=float", _WHY)


def _keeps_the_result(context: Context, call: ast.Call) -> bool:
    """Whether a call has one argument, and its result is not converted at once."""
    parent = context.parent(call)
    is_cast = isinstance(parent, ast.Attribute) and parent.attr == "astype"
    is_converted = isinstance(parent, ast.Call) and ast.unparse(parent.func) in ("float", "int")
    return len(call.args) == 1 and not call.keywords and not is_cast and not is_converted
