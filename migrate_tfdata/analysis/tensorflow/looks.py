"""Code that only looks at a tensor, a dataset, an iterator or a queue, and neither runs nor keeps it."""

import ast
from collections.abc import Iterable

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import Atom, DataIterator, Dataset, Queue, Tensor, Value, join


def look_at(machine: Machine, node: ast.AST, given: Iterable[Atom]) -> Value:
    """Note the look, and give back the atoms that are none of these."""
    others: list[Atom] = []
    for atom in given:
        if isinstance(atom, (Tensor, Dataset, DataIterator, Queue)):
            machine.frame.looks[node] = join(machine.frame.looks.get(node, ()), (atom,))
        else:
            others.append(atom)
    return tuple(others)
