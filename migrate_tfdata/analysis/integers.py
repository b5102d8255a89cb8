"""The values of integer expressions such as `-1` and `2 ** 8`."""

import ast
from collections.abc import Callable

_LARGEST_EXPONENT = 64
_LARGEST_OPERAND = 2**64


def _literal(node: ast.expr) -> object:
    return node.value if isinstance(node, ast.Constant) else None


def written_integer(node: ast.expr, value_of: Callable[[ast.expr], object] = _literal) -> int | None:
    """`value_of` gives the value of each part that is not itself arithmetic."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        number = written_integer(node.operand, value_of)
        return None if number is None else -number
    if isinstance(node, ast.BinOp):
        right = written_integer(node.right, value_of)
        left = None if right is None else written_integer(node.left, value_of)
        return None if left is None or right is None else _folded(node.op, left, right)
    value = value_of(node)
    return value if type(value) is int else None


def _folded(operator: ast.operator, left: int, right: int) -> int | None:
    if max(abs(left), abs(right)) > _LARGEST_OPERAND:
        return None
    if isinstance(operator, (ast.Pow, ast.LShift)) and 0 <= right <= _LARGEST_EXPONENT:
        return int(left**right) if isinstance(operator, ast.Pow) else left << right
    return {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}.get(type(operator))
