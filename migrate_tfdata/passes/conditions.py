"""What is known of the condition of a `while` loop, and of the count of a `for` loop."""

import ast
import operator

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.values import Const, only
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, own_nodes, word_of
from migrate_tfdata.passes.blocks import LOOPS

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
    match loop.test:
        case ast.BoolOp(op=ast.And(), values=parts):
            tests = parts
        case _:
            tests = [loop.test]
    kept = [test for test in tests if not _asks_coordinator(builder, test)]
    if kept == tests:
        kept = [loop.test]
    return [test for test in kept if not (isinstance(test, ast.Constant) and test.value)]


def _asks_coordinator(builder: Builder, test: ast.expr) -> bool:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=asked):
            return asked in builder.graph.removal.stop_tests
    return False


def holds_at_first(facts: Facts, loop: ast.While, condition: list[ast.expr]) -> bool:
    """For a comparison of numbers that are written out, as in `step = 0` and `while step < 10`."""
    match condition:
        case [ast.Compare(left=left, ops=[comparison], comparators=[right])]:
            first, second = _value_on_entry(facts, loop, left), _value_on_entry(facts, loop, right)
            compare = _COMPARISONS.get(type(comparison))
            if compare and isinstance(first, (int, float)) and isinstance(second, (int, float)):
                return bool(compare(first, second))
    return not condition


def _value_on_entry(facts: Facts, loop: ast.While, node: ast.expr) -> object:
    """The literal that a variable surely holds each time that the loop is reached, if any."""
    if isinstance(node, ast.Constant):
        return node.value
    sites = {found.site.node for found in facts.reaching(node) if not facts.is_inside(found.site.node, loop)}
    if not isinstance(node, ast.Name) or len(sites) != 1 or is_shared(facts, node):
        return None
    statement = facts.statement(sites.pop())
    if not isinstance(statement, ast.Assign) or not isinstance(statement.value, ast.Constant):
        return None
    outer_loops = [outer for outer in facts.ancestors(loop) if isinstance(outer, LOOPS)]
    is_local = facts.scope(statement) is facts.scope(loop)
    is_reset = is_local and all(contains(outer, statement) for outer in outer_loops)
    is_changed_inside = len({found.site.node for found in facts.reaching(node)}) > 1
    return statement.value.value if is_reset or not is_changed_inside else None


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
    stops_the_loop = facts.defined_value(setters[0]) == (Const(not goes_on),)
    return setter if is_private and setter in ending and stops_the_loop else None


def may_change(facts: Facts, condition: list[ast.expr], body: list[ast.stmt]) -> bool:
    """Whether running the body may change the condition."""
    changed = set()
    for node in own_nodes(body):
        if node in facts.definitions:
            changed.add(word_of(node))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            changed.add(word_of(node.func.value))
    return any(_may_differ(facts, node, changed) for test in condition for node in ast.walk(test))


def _may_differ(facts: Facts, node: ast.AST, changed: set[str]) -> bool:
    if isinstance(node, ast.Name):
        return node.id in changed or is_shared(facts, node)
    if isinstance(node, ast.Attribute):
        return node.attr in changed or len(facts.trace.attribute_stores.get(node.attr, ())) > 1
    return isinstance(node, (ast.Call, ast.Subscript))


def may_be_negative(facts: Facts, count: ast.expr) -> bool:
    """`take(-1)` takes everything, where `range(-1)` is empty."""
    value = only(facts.value(count), Const)
    is_length = isinstance(count, ast.Call) and word_of(count.func) == "len"
    return not (is_length or (value and isinstance(value.value, int) and value.value >= 0))
