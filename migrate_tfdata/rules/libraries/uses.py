"""What the program does with the results of the operations that NumPy 2 gives another type."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from migrate_tfdata.analysis.array_facts import ArrayFacts
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.values import (
    Const,
    Container,
    External,
    Function,
    Promotion,
    Value,
    atoms,
    is_python_number,
    leaves,
    numpy_values,
    only,
)
from migrate_tfdata.rules.libraries.context import treats_as_array
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name, is_op

_CONVERSION = re.compile(r"%(?:\(([^)]*)\))?[-#0 +]*\d*(?:\.\d*)?[hlL]?([a-zA-Z%])")
# These take a `float64`, which is a Python float, but no `float32`.
_TYPED_FUNCTIONS = (
    "builtins.isinstance",
    "builtins.type",
    "datetime.",
    "decimal.",
    "fractions.",
    "time.sleep",
)
_SERIALIZERS = names("dump dumps execute jsonify safe_dump")
_ROUNDING = names(
    "builtins.int math.ceil math.floor math.trunc numpy.ceil numpy.floor numpy.int32 numpy.int64"
)
_SAVING = names("numpy.save numpy.savez numpy.savez_compressed")
_TYPED_ATTRIBUTES = names("dtype tobytes tofile tostring")
_LARGE = 2**30


class Use(Enum):
    DATA = auto()
    """It goes into TensorFlow or into a file of arrays, with its dtype."""
    EXACT = auto()
    """Its last digits or its Python type decide something."""
    GROWS = auto()
    """It is multiplied, so an integer may overflow."""
    ACCUMULATES = auto()
    NUMPY = auto()
    """A Python number would not do in its place."""
    ARRAY = auto()
    """It is treated as an array."""


def format_conversions(text: str) -> list[str]:
    """The letter of each `%` field."""
    return [letter for _, letter in _CONVERSION.findall(text) if letter != "%"]


def formatted_values(node: ast.BinOp, text: Value) -> list[tuple[str, ast.expr]]:
    """For `text % values`, each value with the letter of its field."""
    constant = only(text, Const)
    if not isinstance(node.op, ast.Mod) or not constant or not isinstance(constant.value, str):
        return []
    if isinstance(node.right, ast.Dict):
        named = dict(_CONVERSION.findall(constant.value))
        pairs = zip(node.right.keys, node.right.values, strict=True)
        return [(named.get(key.value, "s"), value) for key, value in pairs if isinstance(key, ast.Constant)]
    letters = format_conversions(constant.value)
    values = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
    return list(zip(letters, values, strict=True)) if len(letters) == len(values) else []


def find_uses(facts: ArrayFacts) -> dict[Promotion, set[Use]]:
    uses: dict[Promotion, set[Use]] = defaultdict(set)
    for promotion in _promotions_in(facts.callback_results):
        uses[promotion].add(Use.DATA)
    for module, values in facts.values.items() if facts.promotions else ():
        for node, value in values.items():
            if promotions := _promotions_in(value):
                found = set(_uses_of(module, values, node))
                for promotion in promotions:
                    uses[promotion] |= found
                    if node is promotion.partner:
                        uses[promotion].add(Use.ACCUMULATES)
    return uses


def _promotions_in(value: Value) -> set[Promotion]:
    return {promotion for atom in numpy_values(leaves(value)) for promotion in atom.promotions}


def _uses_of(module: Module, values: dict[ast.AST, Value], node: ast.AST) -> Iterator[Use]:
    parents = module.syntax.parents
    parent, is_inside = parents[node], bool(atoms(values[node], Container))
    if treats_as_array(parent, node) and not is_inside:
        yield Use.ARRAY
    if isinstance(parent, ast.keyword):
        parent = parents[parent]
    if isinstance(parent, ast.Call) and node is not parent.func:
        yield from _uses_as_argument(module, parent, values.get(parent.func, ()), is_inside)
    elif isinstance(parent, ast.Assign) and _serializes(module):
        owners = (one.value for one in parent.targets if isinstance(one, (ast.Attribute, ast.Subscript)))
        if not all(atoms(values.get(owner, ()), Container) for owner in owners):
            yield Use.EXACT
    elif is_inside:
        return
    elif isinstance(parent, ast.Attribute):
        yield Use.NUMPY
        if parent.attr in _TYPED_ATTRIBUTES:
            yield Use.DATA
    elif isinstance(parent, ast.Compare):
        sides = (values.get(side, ()) for side in (parent.left, *parent.comparators) if side is not node)
        if any(all(map(is_python_number, side)) for side in sides):
            yield Use.EXACT
    elif isinstance(parent, (ast.BinOp, ast.AugAssign)):
        yield from _uses_as_operand(parent, values, node)
    formatting = parents[parent] if isinstance(parent, ast.Tuple) else parent
    if isinstance(formatting, ast.BinOp):
        fields = formatted_values(formatting, values.get(formatting.left, ()))
        if any(value is node and letter in "di" for letter, value in fields):
            yield Use.EXACT


def _serializes(module: Module) -> bool:
    """In such a module, a value that is stored out of the analysis's sight may be on its way to JSON."""
    return any(dotted in ("json.dump", "json.dumps") for dotted, _ in module.outside_uses)


def _uses_as_argument(module: Module, call: ast.Call, callee: Value, is_inside: bool) -> Iterator[Use]:
    name = ast.unparse(call.func).rpartition(".")[2]
    if name in _SERIALIZERS and not atoms(callee, Function) and "pickle" not in ast.unparse(call.func):
        yield Use.EXACT
    for dotted in (function.dotted for function in atoms(callee, External)):
        api = api_name(dotted)
        if dotted in _SAVING or (api and (api.name.startswith("data.") or is_op(api.name))):
            yield from (Use.DATA, Use.NUMPY)
        elif is_inside:
            continue
        elif dotted in _ROUNDING or dotted.startswith(_TYPED_FUNCTIONS):
            yield Use.EXACT
        elif dotted == "builtins.round":
            yield from (Use.NUMPY, Use.EXACT) if len(call.args) == 1 else (Use.NUMPY,)


def _uses_as_operand(
    node: ast.BinOp | ast.AugAssign, values: dict[ast.AST, Value], own: ast.AST
) -> Iterator[Use]:
    left, right = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
    partner = values.get(right if own is left else left, ())
    if grows(node.op, partner):
        yield Use.GROWS
    if isinstance(node, ast.AugAssign) and own is right:
        yield Use.ACCUMULATES
    is_own_total = isinstance(node, ast.AugAssign) and own is left and isinstance(node.op, (ast.Add, ast.Sub))
    if is_own_total and all(one.operation is node for one in _promotions_in(values[own])):
        return
    if not keeps_python_numbers(node, partner, own is left):
        yield Use.NUMPY


def grows(operator: ast.operator, partner: Value) -> bool:
    """Whether an operation may take a common integer out of 32 bits."""
    is_large = any(isinstance(one.value, int) and abs(one.value) >= _LARGE for one in atoms(partner, Const))
    return is_large or isinstance(operator, (ast.Mult, ast.Pow, ast.LShift))


def keeps_python_numbers(node: ast.BinOp | ast.AugAssign, partner: Value, is_left: bool) -> bool:
    """Whether an operation gives the same for a Python number as for a 64-bit scalar."""
    if isinstance(node.op, (ast.Div, ast.FloorDiv, ast.Mod)):
        divisor = only(partner, Const) if is_left else None
        is_text = any(isinstance(atom.value, str) for atom in atoms(partner, Const))
        return is_text or bool(divisor and divisor.value)
    # Beside a Python number, a narrow partner would keep its type.
    return not isinstance(node.op, ast.Pow) and all(map(is_python_number, partner))
