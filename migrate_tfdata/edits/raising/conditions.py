"""The conditions of `while` loops."""

import ast
import operator

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.raising.ends import end_handler
from migrate_tfdata.edits.raising.liveness import (
    inside,
    is_read_after,
    is_seen_elsewhere,
    reads,
    scope_of,
    writes,
)
from migrate_tfdata.edits.spans import Text, enclosed
from migrate_tfdata.emit.tree import Statement, parse_statements

_COMPARISONS = {
    ast.Lt: (">=", operator.lt),
    ast.LtE: (">", operator.le),
    ast.Gt: ("<=", operator.gt),
    ast.GtE: ("<", operator.ge),
    ast.Eq: ("!=", operator.eq),
    ast.NotEq: ("==", operator.ne),
}


def condition_of(loop: Statement) -> str | None:
    """None for a loop that only a jump or an error can end. A `for` loop has no condition to spell."""
    if not isinstance(loop.tree, ast.While):
        return ""
    test = loop.tree.test
    text = Text(loop.code)
    return None if isinstance(test, ast.Constant) and test.value else text[text.with_parentheses(test)]


def negated(condition: str) -> str:
    text = Text(f"({condition}\n)")
    test = ast.parse(text.text, mode="eval").body
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return ast.unparse(test.operand)
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _COMPARISONS:
        left, right = (text[text.with_parentheses(side, 0)] for side in (test.left, test.comparators[0]))
        return (
            f"{left} {_COMPARISONS[type(test.ops[0])][0]} {right}"
            if "\n" not in condition
            else f"not ({condition})"
        )
    return f"not {enclosed(condition)}"


def holds_at_first(loop: Statement, condition: str) -> bool:
    """For a comparison of numbers that are written out, as in `step = 0` and `while step < 10`."""
    test = ast.parse(f"({condition}\n)", mode="eval").body
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _COMPARISONS):
        return False
    left, right = (_number(loop, side) for side in (test.left, test.comparators[0]))
    return left is not None and right is not None and bool(_COMPARISONS[type(test.ops[0])][1](left, right))


def _number(loop: Statement, node: ast.expr) -> float | None:
    value = initial_value(loop, node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)
    return value if isinstance(value, (int, float)) else None


def initial_value(loop: Statement, name: str) -> object:
    """The literal that a variable surely holds when the loop is reached, if any."""
    *_, root = loop.ancestors()
    writers = [
        inner
        for inner in root.walk()
        if name in writes(inner) or name in (getattr(n, "arg", "") for n in ast.walk(inner.tree))
    ]
    last = writers[0] if len(writers) == 1 and writers[0].parent is root else None
    if not is_seen_elsewhere(loop, name):
        last = next(
            (one for one in reversed(loop.preceding) if any(name in writes(inner) for inner in one.walk())),
            last,
        )
    tree = last.tree if last else None
    if isinstance(tree, ast.Assign) and [ast.unparse(target) for target in tree.targets] == [name]:
        return tree.value.value if isinstance(tree.value, ast.Constant) else None
    return None


def replace_flag(draft: Draft, loop: Statement) -> None:
    """`while not done`, where only the end of the data sets `done`, is `while True` with a `break`."""
    flag = (condition_of(loop) or "").removeprefix("not ")
    goes_on = flag == condition_of(loop)
    guard = loop.body[-1]
    found = end_handler(draft, guard)
    if not flag.isidentifier() or not found or loop.clauses or initial_value(loop, flag) is not goes_on:
        return
    setters = [inner for inner in inside(loop.body) if flag in writes(inner) | reads(inner)]
    if len(setters) != 1 or setters[0].parent is not found[0] or setters[0].code != f"{flag} = {not goes_on}":
        return
    if any(inner.keyword == "Continue" for inner in found[0].walk()) or is_read_after(loop, flag):
        return
    setters[0].remove()
    found[0].set_body([*found[0].body, *parse_statements("break")])
    loop.set_code("while True:")
    for statement in list(inside(scope_of(loop).body)):
        if (
            statement.code == f"{flag} = {goes_on}"
            and scope_of(statement) is scope_of(loop)
            and not is_read_after(statement, flag)
        ):
            statement.remove()
