"""The risky ops that a use needs on some ways only, although they are built on all.

fetches = [total]
if step % 10 == 0:
    fetches.append(dump)
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.values import Const, Container, Risk, atoms, certain_risks, only, risks_of
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.graph import Op
from migrate_tfdata.flow.slices import Slice


def optional_risks(piece: Slice) -> set[Risk]:
    facts = piece.facts
    uncertain = risks_of(piece.value).difference(*map(certain_risks, piece.values))
    if not uncertain:
        return set()
    choices = [node for node in _code_of(piece) if _is_choice(facts, node)]
    if not choices:
        return set()
    # An op inside a choice is built only on its own way.
    return {risk for risk in uncertain if not any(_builds(facts, choice, risk.node) for choice in choices)}


def _code_of(piece: Slice) -> Iterator[ast.AST]:
    """The nodes of its results and its ops, and of the functions that those call."""
    results = [result for result in piece.use.results if isinstance(result, ast.expr)]
    ops = [step.node for step in piece.use.steps if isinstance(step, Op)]
    for code in (*results, *ops):
        yield from _with_callees(piece.facts, code)


def _with_callees(facts: Facts, code: ast.AST) -> Iterator[ast.AST]:
    for node in ast.walk(code):
        yield node
        for frame in (inner for callee in facts.callees(node) for inner in callee.below()):
            yield from ast.walk(frame.scope.node)


def _is_choice(facts: Facts, node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        return bool(atoms(facts.value(node.value), Container)) and not only(facts.value(node.slice), Const)
    return isinstance(node, (ast.If, ast.IfExp, ast.BoolOp))


def _builds(facts: Facts, choice: ast.AST, op: ast.AST) -> bool:
    return any(node is op for node in _with_callees(facts, choice))
