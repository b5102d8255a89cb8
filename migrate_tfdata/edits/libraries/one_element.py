"""NumPy 1 took an array of one element wherever a number was wanted. NumPy 2.4 raises.

float(sess.run(weight)), "%d" % prediction  ->  sess.run(weight).item(), "%d" % prediction.item()
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.tensorflow.tensors import rank_after_index
from migrate_tfdata.analysis.values import WIDE, Const, External, Fetched, NumPyValue, numpy_values, only
from migrate_tfdata.edits.emit.spans import operand
from migrate_tfdata.edits.libraries.context import Context, is_named_like_a_scalar
from migrate_tfdata.edits.libraries.uses import format_conversions, formatted_values
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.dtypes import is_float, is_integer

_WHY = "NumPy 2 no longer takes an array of one element for a number"
_CONVERSIONS = names("chr complex float int", "builtins.") | {"time.sleep"}
_TAKE_SEQUENCES = names("dist fsum prod", "math.")
_LOGGING = names("critical debug error info warn warning")
_NUMERIC_FIELDS = "deEfFgGiu"


def rewrite(context: Context) -> None:
    for node in context.values:
        for given in _wanted_as_numbers(context, node):
            if any(_may_have_axes(context, given, one) for one in numpy_values(context.value(given))):
                _take_the_element(context, given)


def _wanted_as_numbers(context: Context, node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.BinOp):
        fields = formatted_values(node, context.value(node.left))
        yield from (value for letter, value in fields if letter in _NUMERIC_FIELDS)
    elif isinstance(node, ast.Call):
        yield from _numeric_arguments(context, node)
    statement = context.draft.syntax.parents.get(node)
    if isinstance(statement, (ast.Assign, ast.AugAssign)) and node is statement.value:
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        if isinstance(target, ast.Subscript) and _is_one_place(context, target):
            yield statement.value


def _numeric_arguments(context: Context, call: ast.Call) -> list[ast.expr]:
    function = only(context.value(call.func), External)
    dotted, given = function.dotted if function else "", call.args
    if any(isinstance(one, ast.Starred) for one in given):
        return []
    if dotted in _CONVERSIONS or (dotted.startswith("math.") and dotted not in _TAKE_SEQUENCES):
        return given
    if dotted == "struct.pack":
        return given[1:]
    if isinstance(call.func, ast.Attribute) and call.func.attr in _LOGGING and given:
        text = only(context.value(given[0]), Const)
        letters = format_conversions(str(text.value)) if text else []
        return [value for letter, value in zip(letters, given[1:], strict=False) if letter in _NUMERIC_FIELDS]
    return [keyword.value for keyword in call.keywords if keyword.arg == "simple_value"]


def _is_one_place(context: Context, target: ast.Subscript) -> bool:
    arrays, key = numpy_values(context.value(target.value)), context.value(target.slice)
    holds_numbers = all(one.dtype not in (None, "string") for one in arrays)
    return bool(arrays) and holds_numbers and all(rank_after_index(one.rank, key) == 0 for one in arrays)


def _may_have_axes(context: Context, node: ast.expr, value: NumPyValue) -> bool:
    """Without a known rank, the risk is real only for what a model or a pipeline gives."""
    if value.rank is not None:
        return value.rank != 0
    is_result = isinstance(value, Fetched) or (value.dtype == WIDE and value.is_guessed)
    return is_result and not is_named_like_a_scalar(node) and context.facts.has_unit_axis


def _take_the_element(context: Context, given: ast.expr) -> None:
    value, call = context.value(given), context.parent(given)
    # A fetched string scalar is `bytes`, and so has no `item`.
    sure = [one for one in numpy_values(value) if one.rank or is_float(one.dtype) or is_integer(one.dtype)]
    if len(sure) < len(value) or any(one.is_guessed and not one.rank for one in sure):
        context.wrap(given, f"{context.draft.numpy}.squeeze", _WHY)
        return
    name = ast.unparse(call.func) if isinstance(call, ast.Call) and len(call.args) == 1 else ""
    is_of_that_type = {"float": is_float, "int": is_integer}.get(name)
    if (
        is_of_that_type
        and all(is_of_that_type(one.dtype) and not one.is_guessed for one in sure)
        and "#" not in context.draft.text[call]
    ):
        context.rewrite(call, _WHY, *operand(given), ".item()")
    else:
        context.append(given, ".item()", _WHY)
