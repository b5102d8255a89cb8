"""A dict in which a function returns unlike things: tensors of several iterators, initializers, plain values.

It cannot cross as one value, so it stays, and the new datasets and functions travel in it.
"""

import ast

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Atom, Const, Container, Tensor, leaves, only, sources_of
from migrate_tfdata.flow.forms import roots_of
from migrate_tfdata.flow.selection import Selection


def records_in(selection: Selection) -> dict[Atom, tuple[Frame, ast.Dict]]:
    found: dict[Atom, tuple[Frame, ast.Dict]] = {}
    for frame in selection.facts.trace.frames:
        record = only(frame.returned, Container)
        if (
            record
            and record.site
            and record.site.frame is frame
            and isinstance(display := record.site.node, ast.Dict)
        ):
            if _is_mixed(selection, record) and _is_written_out(selection, frame, display, record):
                found[record] = (frame, display)
    for frame in selection.facts.trace.frames if found else ():
        for node, value in frame.values.items():
            for record in found.keys() & value:
                if len(value) > 1 or not _is_only_passed_on(frame, node):
                    del found[record]
    # One text serves all the calls of a function.
    frames = selection.facts.frames
    homes = {frame for frame, _ in found.values()}
    return {record: place for record, place in found.items() if homes.issuperset(frames[place[0].scope])}


def _is_mixed(selection: Selection, record: Container) -> bool:
    is_plain = any(not selection.is_gone((atom,)) for atom in leaves(record.members()))
    has_plumbing = any(map(selection.is_plumbing_atom, leaves(record.members())))
    roots = {roots_of(sources_of((atom,))) for atom in leaves(record.members()) if isinstance(atom, Tensor)}
    return selection.is_gone((record,)) and (is_plain or has_plumbing or len(roots) > 1)


def _is_written_out(selection: Selection, frame: Frame, display: ast.Dict, record: Container) -> bool:
    """Whether each graph value in it is one that the display put there."""
    written = {
        Const(key.value): frame.values[value]
        for key, value in zip(display.keys, display.values, strict=True)
        if isinstance(key, ast.Constant)
    }
    gone = (key for key, value in record.items.items() if selection.is_gone(value))
    return (
        len(written) == len(display.keys)
        and not selection.is_gone(record.rest)
        and all(written.get(key) == record.items[key] for key in gone)
    )


def _is_only_passed_on(frame: Frame, node: ast.AST) -> bool:
    parents = frame.module.syntax.parents
    parent = parents[parents[node]] if isinstance(parents[node], ast.keyword) else parents[node]
    if isinstance(parent, ast.Subscript):
        return isinstance(parent.slice, ast.Constant)
    callees = frame.callees.get(parent, ())
    return isinstance(parent, (ast.Assign, ast.Return)) or (
        bool(callees) and all(one.is_direct for one in callees)
    )
