"""Values that are turned into text."""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow.looks import look_at
from migrate_tfdata.analysis.values import (
    TEXT,
    Container,
    Fetched,
    Static,
    Value,
    atoms,
    join,
    leaves,
)


def as_text(machine: Machine, node: ast.AST, parts: list[Value]) -> Value:
    """Values are printed or formatted. Inside a container, NumPy 2 spells its scalars with their type."""
    everything = join(*parts)
    inside = atoms(leaves(tuple(atoms(everything, Container)), with_keys=True), Fetched)
    if any(atom.rank in (0, None) and atom.dtype != "string" for atom in inside):
        machine.trace.scalar_prints.append(machine.site(node))
    shown = tuple(atom for atom in leaves(everything) if not isinstance(atom, (Fetched, Static)))
    machine.escape(node, look_at(machine, node, shown))
    return TEXT
