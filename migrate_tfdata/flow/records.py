"""A dict in which a function returns unlike things: tensors of several iterators, initializers, plain values.

It cannot cross as one value, so it stays, and the new datasets and functions travel in it.
"""

import ast

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Atom, Const, Container, Tensor, Value, atoms, leaves, only
from migrate_tfdata.flow.selection import Selection, roots_of


def records_in(selection: Selection) -> dict[Atom, tuple[Frame, ast.Dict]]:
    """Each record, with the call that returns it and its `{...}`."""
    facts = selection.facts
    found: dict[Atom, tuple[Frame, ast.Dict]] = {}
    for frame in facts.trace.frames:
        record = only(frame.returned, Container)
        if record and (display := _display(selection, frame, record)) and _is_mixed(selection, record):
            found[record] = (frame, display)
    if not found:
        return {}
    for frame in facts.trace.frames:
        for node, value in frame.values.items():
            for atom in found.keys() & value:
                if len(value) > 1 or not _is_only_passed_on(frame, node):
                    del found[atom]
    # One text serves all the calls of a function.
    homes = {home for home, _ in found.values()}
    return {
        record: (home, display)
        for record, (home, display) in found.items()
        if homes.issuperset(facts.frames[home.scope])
    }


def _is_mixed(selection: Selection, record: Container) -> bool:
    if not selection.is_gone((record,)):
        return False
    held = list(leaves(record.members()))
    has_plain_value = any(not selection.is_gone((atom,)) for atom in held)
    roots = {roots_of(tensor.sources) for tensor in atoms(held, Tensor)}
    return has_plain_value or any(map(selection.is_plumbing_atom, held)) or len(roots) > 1


def _display(selection: Selection, frame: Frame, record: Container) -> ast.Dict | None:
    """The `{...}` of this call that makes a record, if that put each of its graph values there."""
    display = record.site.node if record.site and record.site.frame is frame else None
    if not isinstance(display, ast.Dict):
        return None
    written: dict[Atom, Value] = {
        Const(key.value): frame.values[value]
        for key, value in zip(display.keys, display.values, strict=True)
        if isinstance(key, ast.Constant)
    }
    if len(written) < len(display.keys) or selection.is_gone(record.rest):
        return None
    gone = (key for key, value in record.items.items() if selection.is_gone(value))
    return display if all(written.get(key) == record.items[key] for key in gone) else None


def _is_only_passed_on(frame: Frame, node: ast.AST) -> bool:
    """Or asked for the entry under a fixed key."""
    parents = frame.module.syntax.parents
    parent = parents[parents[node]] if isinstance(parents[node], ast.keyword) else parents[node]
    if isinstance(parent, (ast.Assign, ast.Return)):
        return True
    if isinstance(parent, ast.Subscript):
        return isinstance(parent.slice, ast.Constant)
    callees = frame.callees.get(parent, ())
    return bool(callees) and all(callee.is_direct for callee in callees)
