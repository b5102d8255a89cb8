"""The windows of a dataset of tuples or dicts, which are tuples or dicts of datasets."""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import Atom, Container, Dataset, Value, atoms, leaves


def window_stage(atom: Atom) -> Dataset | None:
    """The `window` stage, if this is one of its structures."""
    parts = list(leaves((atom,))) if isinstance(atom, Container) and not atom.changed_at else []
    windows = [
        part for part in atoms(parts, Dataset) if part.op == "window" and part.is_nested and part.inputs
    ]
    if not windows or len(windows) < len(parts):
        return None
    assert isinstance(atom, Container)
    stage = windows[0].inputs[0]
    return stage if _mirrors(atom, stage) else None


def _mirrors(atom: Container, stage: Dataset) -> bool:
    return any(element.items == atom.items for element in atoms(stage.element, Container))


def as_zipped(machine: Machine, node: ast.AST, stage: Dataset) -> Value:
    """Note the mistake, and go on as though it had been fixed."""
    machine.trace.misused_windows.setdefault(stage, machine.site(node))
    element = tuple(atom for before in stage.inputs for atom in before.element)
    zipped = Dataset(machine.site(node), "zip", inputs=(stage,), element=element, is_nested=True)
    return (machine.allocate((node, stage), lambda: zipped),)


def note_unpacking(machine: Machine, atom: Atom) -> None:
    if stage := window_stage(atom):
        machine.trace.unpacked_windows.add(stage)
