"""What is known of the condition of a `while` loop, and of the count of a `for` loop."""

import ast
import operator

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.values import Const, only
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, own_nodes, word_of

_COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def of(builder: Builder, loop: ast.While) -> list[ast.expr]:
    """The tests that must all hold. With no hooks and no threads, nothing asks the loop to stop."""
    is_conjunction = isinstance(loop.test, ast.BoolOp) and isinstance(loop.test.op, ast.And)
    tests = loop.test.values if is_conjunction and isinstance(loop.test, ast.BoolOp) else [loop.test]
    stops = builder.graph.removal.stop_tests
    kept = [
        one
        for one in tests
        if not (isinstance(one, ast.UnaryOp) and isinstance(one.op, ast.Not) and one.operand in stops)
    ]
    if len(kept) == len(tests):
        kept = [loop.test]
    return [one for one in kept if not (isinstance(one, ast.Constant) and one.value)]


def holds_at_first(facts: Facts, loop: ast.While, condition: list[ast.expr]) -> bool:
    """For a comparison of numbers that are written out, as in `step = 0` and `while step < 10`."""
    match condition:
        case [ast.Compare(left=left, ops=[comparison], comparators=[right])] if (
            type(comparison) in _COMPARISONS
        ):
            first, second = (_value_on_entry(facts, loop, side) for side in (left, right))
            are_numbers = isinstance(first, (int, float)) and isinstance(second, (int, float))
            return are_numbers and bool(_COMPARISONS[type(comparison)](first, second))
    return not condition


def _value_on_entry(facts: Facts, loop: ast.While, node: ast.expr) -> object:
    """The literal that a variable surely holds each time that the loop is reached, if any."""
    if isinstance(node, ast.Constant):
        return node.value
    sites = {found.site.node for found in facts.reaching(node) if not facts.is_inside(found.site.node, loop)}
    if not isinstance(node, ast.Name) or len(sites) != 1 or is_shared(facts, node):
        return None
    statement = facts.statement(sites.pop())
    outer_loops = (one for one in facts.ancestors(loop) if isinstance(one, (ast.For, ast.While)))
    is_changed_inside = len({found.site.node for found in facts.reaching(node)}) > 1
    is_reset = facts.scope(statement) is facts.scope(loop) and all(
        contains(one, statement) for one in outer_loops
    )
    is_literal = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)
    return statement.value.value if is_literal and (is_reset or not is_changed_inside) else None  # type: ignore[attr-defined]


def is_shared(facts: Facts, name: ast.Name) -> bool:
    """A function may assign to it at any time, even one that the pipeline calls."""
    return any(name.id in scope.declared_outer for scope in facts.scope(name).module.walk())


def ending_flag(
    facts: Facts, loop: ast.While, condition: list[ast.expr], ending: list[ast.stmt]
) -> ast.stmt | None:
    """The `done = True` by which only the handler of the end stops `while not done`."""
    match condition:
        case [ast.Name() as flag]:
            goes_on = True
        case [ast.UnaryOp(op=ast.Not(), operand=ast.Name() as flag)]:
            goes_on = False
        case _:
            return None
    setters = [found.site.node for found in facts.reaching(flag) if facts.is_inside(found.site.node, loop)]
    if len(set(setters)) != 1 or _value_on_entry(facts, loop, flag) is not goes_on:
        return None
    setter = facts.statement(setters[0])
    is_private = all(list(facts.readers[found.site.node]) == [flag] for found in facts.reaching(flag))
    return (
        setter
        if is_private and setter in ending and facts.defined_value(setters[0]) == (Const(not goes_on),)
        else None
    )


def may_change(facts: Facts, condition: list[ast.expr], body: list[ast.stmt]) -> bool:
    nodes = [node for test in condition for node in ast.walk(test)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    changed = {word_of(node) for node in own_nodes(body) if node in facts.definitions}
    methods = (node.func for node in own_nodes(body) if isinstance(node, ast.Call))
    changed |= {word_of(method.value) for method in methods if isinstance(method, ast.Attribute)}
    stored = facts.trace.attribute_stores
    is_open = any(
        isinstance(node, (ast.Call, ast.Subscript))
        or (isinstance(node, ast.Attribute) and len(stored.get(node.attr, ())) > 1)
        for node in nodes
    )
    return (
        is_open
        or any(is_shared(facts, name) or name.id in changed for name in names)
        or any(word_of(node) in changed for node in nodes if isinstance(node, ast.Attribute))
    )


def may_be_negative(facts: Facts, count: ast.expr) -> bool:
    """`take(-1)` takes everything, where `range(-1)` is empty."""
    value = only(facts.value(count), Const)
    is_length = isinstance(count, ast.Call) and word_of(count.func) == "len"
    return not (is_length or (value and isinstance(value.value, int) and value.value >= 0))
