"""Settings that came from unknown code, such as `json.load`, and that the program adds a tensor to.

From that store on, a dict stands for the object. It has the stored entries, and is otherwise unknown.
"""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.values import (
    UNKNOWN,
    Atom,
    Const,
    Container,
    Opaque,
    Value,
    atoms,
    is_tensorflow_object,
    join,
    leaves,
    only,
)
from migrate_tfdata.symbols.curated import names

# Objects of these packages only hold what is stored in them. Other libraries may act on it.
_HOLDERS = names("argparse attrdict easydict json munch optparse pickle toml types yaml")


def part_of(owner: Opaque) -> Opaque:
    """An item or an attribute. It may be a view, so a change to it counts as a change to the whole."""
    if not _can_be_filled(owner):
        return owner
    if not owner.relatives:
        part = Opaque(owner.origin, owner.dtype, owner.changed_at, owner.node)
        owner.relatives = part.relatives = [owner, part]
    return owner.relatives[1]


def _can_be_filled(owner: Opaque) -> bool:
    is_holder = (
        not owner.origin or owner.origin.partition(".")[0] in _HOLDERS or owner.origin.endswith("HParams")
    )
    is_part = bool(owner.relatives) and owner.relatives[0] is not owner
    return type(owner) is Opaque and isinstance(owner.node, ast.Call) and is_holder and not is_part


def ready_to_hold(machine: Machine, node: ast.AST, owner: Value, key: Value, value: Value) -> Value:
    """The owner of a store, as a dict if that is needed to follow what is stored."""
    unknown = only(owner, Opaque)
    is_wanted = only(key, Const) is not None and any(map(is_tensorflow_object, leaves(value)))
    if not (unknown and is_wanted and _can_be_filled(unknown)):
        return owner
    unknown.filled = Container("dict", rest=(part_of(unknown),), keys=UNKNOWN, site=machine.site(node))
    machine.has_filled_objects = True
    return (unknown.filled,)


def as_filled(machine: Machine, value: Value) -> Value:
    if not machine.has_filled_objects:
        return value
    return tuple(dict.fromkeys(_stand_in(atom) for atom in value))


def _stand_in(atom: Atom) -> Atom:
    return atom.filled if isinstance(atom, Opaque) and atom.filled else atom


def unknown_part(container: Container) -> Value:
    """Empty unless the container stands for an unknown object."""
    parts = atoms(container.rest[:1], Opaque)
    return tuple(part for part in parts if part.relatives and part.relatives[0].filled is container)


def note_store(machine: Machine, container: Container, key: Atom, value: Value, is_certain: bool) -> None:
    """Where the store has surely happened, the entry is no longer unknown."""
    if unknown := unknown_part(container):
        machine.state.preset((container, key), Binding(unknown))
        (machine.state.set if is_certain else machine.state.add)((container, key), Binding(value))


def entry(machine: Machine, container: Container, key: Atom) -> Value:
    stored = machine.state.value((container, key))
    return join(stored, container.rest[1:]) if stored else join(container.items.get(key, ()), container.rest)
