"""Entries that `pop` or `del` has surely taken out of a dict, which a run of the dict does not fetch."""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.values import Atom, Const, Container, Value, only

_PRESENT = Binding((Const(True),))
_REMOVED = Binding((Const(False),))


def note_removal(machine: Machine, node: ast.AST, mapping: Container, key: Value) -> None:
    match node:
        case ast.Call(func=ast.Attribute(value=owner)) | ast.Subscript(value=owner):
            is_only_owner = machine.frame.values.get(owner) == (mapping,)
        case _:
            is_only_owner = False
    # In a loop, one container stands for many dicts.
    is_one_dict = mapping.site and all(isinstance(loop, FUNCTIONS) for _, loop in mapping.site.loops)
    if is_only_owner and is_one_dict and mapping.kind == "dict" and (constant := only(key, Const)):
        machine.state.preset(_presence(mapping, constant), _PRESENT)
        machine.state.set(_presence(mapping, constant), _REMOVED)


def note_store(machine: Machine, mapping: Container, key: Atom) -> None:
    if machine.state.get(_presence(mapping, key)):
        machine.state.set(_presence(mapping, key), _PRESENT)


def without_removed_keys(machine: Machine, node: ast.AST, value: Value) -> Value:
    mapping = only(value, Container)
    if mapping is None or not mapping.changed_at:
        return value
    items = {
        key: item
        for key, item in mapping.items.items()
        if machine.state.get(_presence(mapping, key)) != _REMOVED
    }
    if len(items) == len(mapping.items):
        return value
    left = machine.container((node, "left", mapping), "dict", items, mapping.rest)
    left.keys = mapping.keys
    return (left,)


def _presence(mapping: Container, key: Atom) -> tuple[str, Container, Atom]:
    return "is present", mapping, key
