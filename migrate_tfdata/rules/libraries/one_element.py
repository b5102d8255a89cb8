"""NumPy 1 took an array of one element wherever a number was wanted. NumPy 2.4 raises.

float(sess.run(weight)), "%d" % prediction  ->  float(sess.run(weight).item()), "%d" % prediction.item()
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from migrate_tfdata.analysis.arrays.types import (
    converted_type,
    dtype_given,
    rank_after_index,
    with_one_axis_less,
)
from migrate_tfdata.analysis.values import (
    WIDE,
    Const,
    Container,
    External,
    Fetched,
    NumPyValue,
    atoms,
    numpy_values,
    only,
)
from migrate_tfdata.rules.libraries.context import Context, argument, is_named_like_a_scalar
from migrate_tfdata.rules.libraries.uses import format_conversions, formatted_values
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.dtypes import is_float, is_integer

_WHY = "NumPy 2 no longer takes an array of one element for a number"
_CONVERSIONS = names("chr complex float int", "builtins.") | names("numpy.float numpy.int time.sleep")
_TAKE_SEQUENCES = names("dist fsum prod", "math.")
_LOGGING = names("critical debug error info warn warning")
_NUMERIC_FIELDS = "deEfFgGiu"


def rewrite(context: Context) -> None:
    for node in context.values:
        for given in _wanted_as_numbers(context, node):
            if any(_may_have_axes(context, given, one) for one in numpy_values(context.value(given))):
                _take_the_element(context, given)
        if isinstance(node, ast.Call) and context.value(node.func) == (External("builtins.map"),):
            _rewrite_map(context, node)


def _rewrite_map(context: Context, call: ast.Call) -> None:
    """`map(float, column)`."""
    function = only(context.value(call.args[0]), External) if len(call.args) == 2 else None
    if not function or function.dotted not in _CONVERSIONS:
        return
    rows = call.args[1]
    members = [one for held in atoms(context.value(rows), Container) for one in numpy_values(held.members())]
    items = [
        replace(one, rank=with_one_axis_less(one.rank))
        for one in numpy_values(context.value(rows))
        if one.rank != 0
    ]
    # `list(text)` is how the characters of a string are taken.
    may_be_text = isinstance(rows, ast.Call) and context.value(rows.func) == (External("builtins.list"),)
    candidates = [one for one in (*members, *items) if one.rank or not may_be_text]
    if any(_may_have_axes(context, rows, one) for one in candidates):
        draft = context.draft
        context.rewrite(rows, _WHY, f"{draft.builtin('map')}({draft.numpy}.squeeze, ", rows, ")")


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
    if dotted in ("numpy.array", "numpy.asarray") and given and argument(call, "dtype", 1):
        # Beside a number, and with a numeric dtype, an array stood for its one element.
        fields = given[0].elts if isinstance(given[0], (ast.List, ast.Tuple)) else []
        has_number = any(converted_type(context.value(field)).rank == 0 for field in fields)
        is_numeric = dtype_given(context.value(argument(call, "dtype", 1) or call))
        return fields if has_number and is_numeric else []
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
    if isinstance(node, ast.Call) and "squeeze" in ast.unparse(node):
        return False
    if value.rank is not None:
        return value.rank != 0
    # Whoever computes with it or indexes it twice has most likely got down to a scalar.
    if isinstance(node, ast.BinOp) or (isinstance(node, ast.Subscript) and _is_indexed(node.value)):
        return False
    # As in `probabilities[1]`, which picks one class out of several.
    if isinstance(node, ast.Subscript) and context.integer(node.slice) and "prob" in ast.unparse(node.value):
        return False
    is_result = not value.is_guessed if isinstance(value, Fetched) else value.dtype == WIDE
    is_scalar = is_named_like_a_scalar(node) or _is_the_global_step(context, node)
    return is_result and not is_scalar and context.facts.has_unit_axis


def _is_the_global_step(context: Context, node: ast.expr) -> bool:
    """For a variable that is only ever given the result of fetching it."""
    if not isinstance(node, ast.Name):
        return False
    bindings = [
        one for scope in context.draft.syntax.scopes.module.walk() for one in scope.bindings.get(node.id, ())
    ]
    fetches = [_fetched_into(context, target) for target in bindings]
    return bool(fetches) and all(one and ast.unparse(one).endswith("global_step") for one in fetches)


def _fetched_into(context: Context, target: ast.AST) -> ast.expr | None:
    match context.draft.syntax.statement_of(target):
        case ast.Assign(targets=[whole], value=ast.Call(func=ast.Attribute(attr="run"), args=[fetches, *_])):
            if whole is target:
                return fetches
            if isinstance(whole, (ast.List, ast.Tuple)) and isinstance(fetches, (ast.List, ast.Tuple)):
                pairs = zip(whole.elts, fetches.elts, strict=False)
                return next((fetch for part, fetch in pairs if part is target), None)
    return None


def _is_indexed(node: ast.expr) -> bool:
    """A string is the key of a dict, and takes no axis away."""
    key = node.slice if isinstance(node, ast.Subscript) else None
    return key is not None and not (isinstance(key, ast.Constant) and isinstance(key.value, str))


def _take_the_element(context: Context, given: ast.expr) -> None:
    value = context.value(given)
    # A fetched string scalar is `bytes`, and so has no `item`.
    sure = [one for one in numpy_values(value) if one.rank or is_float(one.dtype) or is_integer(one.dtype)]
    if len(sure) < len(value) or any(one.is_guessed and not one.rank for one in sure):
        context.wrap(given, f"{context.draft.numpy}.squeeze", _WHY)
    else:
        context.append(given, ".item()", _WHY)
