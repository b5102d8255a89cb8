"""Division, rounding, the text of a float, and ordering against None."""

import ast
from collections.abc import Iterator

from migrate_tfdata.python2.risks.calls import Kind
from migrate_tfdata.python2.risks.kinds import Kinds, Risk
from migrate_tfdata.python2.tree import Tree, last_name

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_FOR_READING = ("debug", "error", "info", "log", "print", "warn", "warning", "write")


def divisions(kinds: Kinds) -> Iterator[Risk]:
    tree = kinds.tree
    if "division" in tree.futures:
        return
    for node in tree.parents:
        match node:
            case ast.BinOp(left, ast.Div(), right) | ast.AugAssign(left, ast.Div(), right):
                sides = (left, right)
                if any(kinds.is_only(side, Kind.FLOAT) or Kind.TEXT in kinds.of(side) for side in sides):
                    continue
                if _is_rounded_down(tree, node):
                    continue
                if all(kinds.is_only(side, Kind.INTEGER) for side in sides):
                    yield node, f"{tree.quote(node)} rounded down; write `//` to keep that"
                else:
                    yield node, f"{tree.quote(node)} rounded down for integers; write `//` if these are"


def _is_rounded_down(tree: Tree, division: ast.AST) -> bool:
    """`int` rounds towards zero, so it hides the change unless the result can be negative."""
    parent = tree.parents[division]
    if not isinstance(parent, ast.Call):
        return False
    may_be_negative = any(isinstance(node, ast.Sub | ast.USub) for node in ast.walk(division))
    return last_name(parent.func) == "floor" or (last_name(parent.func) == "int" and not may_be_negative)


def roundings(kinds: Kinds) -> Iterator[Risk]:
    tree = kinds.tree
    for call in tree.calls:
        function = tree.dotted(call.func)
        if function not in ("round", "str") or _is_only_shown(tree, call):
            continue
        match function, call.args:
            case "round", [value] | [value, ast.Constant(0)] if not kinds.is_only(value, Kind.INTEGER):
                yield call, f"{tree.quote(call)} took halves away from zero, not to the even side; check them"
            case "str", [value] if kinds.is_only(value, Kind.FLOAT) and _is_computed(tree, value):
                yield call, f'{tree.quote(call)} had at most 12 digits; write `"%.12g" %` to keep that'


def _is_only_shown(tree: Tree, node: ast.AST) -> bool:
    return any(
        isinstance(step, ast.Call) and last_name(step.func) in _FOR_READING for step in tree.ancestors(node)
    )


def _is_computed(tree: Tree, value: ast.expr) -> bool:
    values = tree.assigned(value) if isinstance(value, ast.Name) else [value]
    return any(isinstance(one, ast.BinOp) for one in values)


def comparisons_with_none(kinds: Kinds) -> Iterator[Risk]:
    tree = kinds.tree
    for node in tree.parents:
        if isinstance(node, ast.Compare) and any(isinstance(one, _ORDERINGS) for one in node.ops):
            operands = [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and tree.dotted(node.func) in ("max", "min") and node.args[1:]:
            operands = node.args
        else:
            continue
        if any(Kind.NONE in kinds.of(operand) and not _is_tested(tree, operand) for operand in operands):
            yield node, f"None was less than any number, where {tree.quote(node)} now raises; test for it"


def _is_tested(tree: Tree, operand: ast.expr) -> bool:
    """A field that starts as None is usually set before it is used, so only variables count."""
    if not isinstance(operand, ast.Name):
        return not isinstance(operand, ast.Constant)
    for read in tree.scope_of(operand).block.reads:
        if read.root.id == operand.id:
            match tree.parents[read.root]:
                case (
                    ast.Compare(_, _, [ast.Constant(None)])
                    | ast.BoolOp()
                    | ast.If()
                    | ast.IfExp()
                    | ast.UnaryOp(ast.Not())
                ):
                    return True
    return False
