"""`cond`, `case` and `while_loop`. A run of one of their results computes only what that result needs."""

import ast
from dataclasses import replace

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import (
    Argument,
    Container,
    Tensor,
    Value,
    exact_items,
    is_take,
    join,
    only,
    sources_of,
)


def results_apart(machine: Machine, node: ast.AST, whole: Value, named: dict[str, Argument]) -> Value:
    """A tensor for each result, where the functions return several."""
    returned, result = machine.trace.branch_results[node], only(whole, Tensor)
    structures: list[Value] = [(atom,) for atom in returned if isinstance(atom, Container)]
    if "loop_vars" in named:
        structures.append(named["loop_vars"].value)
    rows = [exact_items(structure) or [] for structure in structures]
    is_named = any(isinstance(atom, Container) and atom.cls for structure in structures for atom in structure)
    if result is None or is_named or len(set(map(len, rows))) != 1 or len(rows[0]) < 2:
        return whole
    tests = [atom for atom in returned if not isinstance(atom, Container)]
    deciding = join(tuple(tests), named["pred"].value if "pred" in named else ())
    parts: list[Value] = []
    for column in zip(*rows, strict=True):
        needed = sources_of(join(deciding, *column))
        certain = frozenset(source for source in result.certain if source in needed or not is_take(source))
        parts.append((replace(result, certain=certain),))
    return (machine.sequence((node, "results"), "list", parts),)
