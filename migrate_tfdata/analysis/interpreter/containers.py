"""Lists, tuples and dicts: their items and their methods."""

import ast

from migrate_tfdata.analysis.arrays import members as array_members
from migrate_tfdata.analysis.interpreter import unknown_objects
from migrate_tfdata.analysis.machine import DEFAULT_SESSION, Machine
from migrate_tfdata.analysis.tensorflow import removed_keys, tensors, windows
from migrate_tfdata.analysis.values import (
    NONE,
    NUMBER,
    UNKNOWN,
    Arguments,
    Array,
    Atom,
    Const,
    Container,
    Dataset,
    Fetched,
    Instance,
    Opaque,
    Plumbing,
    Static,
    Tensor,
    Value,
    atoms,
    exact_items,
    join,
    leaves,
    only,
)

_MOST_ROUNDS = 24
_ADDING_METHODS = frozenset(["add", "append", "appendleft", "insert"])
CHANGING_METHODS = _ADDING_METHODS | frozenset(
    ["clear", "extend", "fill", "pop", "popleft", "put", "remove", "reverse", "setdefault", "sort", "update"]
)


def members(machine: Machine, node: ast.AST, value: Value) -> Value:
    """What iterating a value yields."""
    found: list[Value] = []
    for atom in value:
        if isinstance(atom, Container):
            found.append(join(tuple(atom.items), atom.keys) if atom.kind == "dict" else atom.members())
        elif isinstance(atom, Plumbing):
            found.append((atom,))
        elif isinstance(atom, Dataset):
            machine.trace.eager_loops.append((machine.site(node), atom))
            machine.note_op(node)
            # Eager elements need no following, unless a session may be asked to run them.
            is_followed = machine.state.value(DEFAULT_SESSION) or atoms(leaves(atom.element), Dataset)
            found.append(atom.element if is_followed else UNKNOWN)
        else:
            found.append(_item(machine, node, atom, NUMBER))
    return join(*found)


def is_known_key(value: Value) -> bool:
    constant = only(value, Const)
    return constant is not None and isinstance(constant.value, str)


def rounds(found: Value) -> list[Value]:
    """Split what a loop takes by key, so that what it stores under each key stays apart."""

    def has_known_key(atom: Atom) -> bool:
        return is_known_key((exact_items((atom,)) or [(atom,)])[0])

    if len(found) > _MOST_ROUNDS:
        return [found]
    others = tuple(atom for atom in found if not has_known_key(atom))
    known: list[Value] = [(atom,) for atom in found if has_known_key(atom)]
    return [*known, others] if others or not known else known


def unpacked(machine: Machine, node: ast.AST, value: Value, index: int) -> Value:
    def part(atom: Atom) -> Value:
        if isinstance(atom, Container) and atom.kind != "dict":
            return _item(machine, node, atom, (Const(index),))
        return machine.opaque(node) if atom in UNKNOWN else members(machine, node, (atom,))

    return join(*(part(atom) for atom in value if atom not in NONE))


def get_item(machine: Machine, node: ast.AST, owner: Value, key: Value) -> Value:
    return join(*(_item(machine, node, atom, key) for atom in owner))


def _item(machine: Machine, node: ast.AST, owner: Atom, key: Value) -> Value:
    if isinstance(owner, Container):
        windows.note_unpacking(machine, owner)
        return _container_item(machine, node, owner, key)
    if isinstance(owner, Tensor):
        machine.note_op(node)
        return tensors.item(owner, key)
    if isinstance(owner, Static):
        return tensors.static_item(owner, key)
    if isinstance(owner, (Fetched, Array)):
        return array_members.item(machine, node, owner, key)
    if isinstance(owner, Instance):
        return machine.call_method(node, owner, "__getitem__", Arguments.of(key))
    machine.escape(node, key)
    return (unknown_objects.part_of(owner),) if isinstance(owner, Opaque) else UNKNOWN


def _container_item(machine: Machine, node: ast.AST, owner: Container, key: Value) -> Value:
    items, bounds = exact_items((owner,)), only(key, Container)
    if bounds and bounds.kind == "slice":
        constants = filter(None, (only(bound, Const) for bound in bounds.items.values()))
        limits = [limit.value for limit in constants if isinstance(limit.value, int | None)]
        if items is not None and len(limits) == 3 and limits[2] != 0:
            return (machine.sequence(node, owner.kind, items[slice(*limits)]),)
        return (machine.container(node, owner.kind, rest=owner.members()),)
    if len(atoms(key, Const)) != len(key) or (owner.kind != "dict" and owner.changed_at):
        return owner.members()
    if unknown_objects.unknown_part(owner):
        return join(*(unknown_objects.entry(machine, owner, one) for one in key))
    found = [owner.rest]
    for index in atoms(key, Const):
        if owner.kind != "dict" and isinstance(index.value, int) and index.value < 0:
            found.append(items[index.value] if items and -index.value <= len(items) else owner.members())
        else:
            found.append(owner.items.get(index, ()))
    return join(*found)


def put(machine: Machine, container: Container, key: Value, value: Value, is_certain: bool = False) -> None:
    if container.kind == "dict" and len(key) == 1 and isinstance(key[0], (Const, Tensor)):
        container.items[key[0]] = join(container.items.get(key[0], ()), value)
        removed_keys.note_store(machine, container, key[0])
        unknown_objects.note_store(machine, container, key[0], value, is_certain)
    else:
        container.rest = join(container.rest, value)
        container.keys = join(container.keys, key) if container.kind == "dict" else ()


def set_item(machine: Machine, node: ast.AST, owner: Value, key: Value, value: Value) -> None:
    for atom in unknown_objects.ready_to_hold(machine, node, owner, key, value):
        if isinstance(atom, Container):
            atom.optional.update(one for one in key if one not in atom.items)
            put(machine, atom, key, value, is_certain=len(owner) == 1)
        elif not isinstance(atom, (Tensor, Opaque, Fetched)):
            machine.escape(node, value)
        if isinstance(atom, Tensor):
            tensors.redefine(machine, node, value)
        else:
            machine.change(node, atom, join(key, value))


def update(machine: Machine, node: ast.AST, mapping: Container, other: Value) -> None:
    for atom in other:
        if isinstance(atom, Container) and atom.kind == "dict":
            for key, item in list(atom.items.items()):
                put(machine, mapping, (key,), item)
            mapping.optional |= atom.optional
            mapping.rest, mapping.keys = join(mapping.rest, atom.rest), join(mapping.keys, atom.keys)
        elif isinstance(atom, Container):
            for pairs in rounds(atom.members()):
                keys = unpacked(machine, node, pairs, 0)
                keys = keys if is_known_key(keys) else join(keys, UNKNOWN)
                put(machine, mapping, keys, unpacked(machine, node, pairs, 1))
        else:
            put(machine, mapping, UNKNOWN, _item(machine, node, atom, UNKNOWN))


def _pairs(machine: Machine, node: ast.AST, mapping: Container) -> Value:
    """One pair for each known key, and one for all the others."""
    known = [key for key in mapping.items if is_known_key((key,)) and len(mapping.items) < _MOST_ROUNDS]
    pairs = [
        machine.sequence((node, key), "tuple", [(key,), _container_item(machine, node, mapping, (key,))])
        for key in known
    ]
    others = {key: item for key, item in mapping.items.items() if key not in known}
    if others or mapping.rest or not known:
        columns = [join(tuple(others), mapping.keys), join(*others.values(), mapping.rest)]
        pairs.append(machine.sequence((node, "pair"), "tuple", columns))
    return tuple(pairs)


def call_method(machine: Machine, node: ast.AST, owner: Container, name: str, arguments: Arguments) -> Value:
    if name in CHANGING_METHODS:
        machine.change(node, owner)
        return _change(machine, node, owner, name, arguments)
    return _call_method(machine, node, owner, name, arguments)


def _change(machine: Machine, node: ast.AST, owner: Container, name: str, arguments: Arguments) -> Value:
    """Whatever a method adds or removes, the container lacks at some time."""
    before = set(owner.items)
    result = _call_method(machine, node, owner, name, arguments)
    owner.optional |= owner.items.keys() - before
    if name in ("clear", "pop", "popleft", "remove"):
        note_removal(machine, node, owner, arguments.first() if name == "pop" else UNKNOWN)
    return result


def note_removal(machine: Machine, node: ast.AST, owner: Container, key: Value) -> None:
    is_known = owner.kind == "dict" and len(atoms(key, Const)) == len(key)
    owner.optional.update(key if is_known else owner.items)
    removed_keys.note_removal(machine, node, owner, key)


def _call_method(machine: Machine, node: ast.AST, owner: Container, name: str, arguments: Arguments) -> Value:
    given = arguments.values()
    if name in _ADDING_METHODS and given:
        owner.rest = join(owner.rest, given[-1])
    elif name == "extend":
        owner.rest = join(owner.rest, members(machine, node, arguments.first()))
    elif name in ("update", "_replace"):
        if name == "_replace":
            owner, original = machine.container(node, "tuple", rest=join(owner.members(), *given)), owner
            owner.cls = original.cls
            return (owner,)
        for argument in arguments.positional:
            update(machine, node, owner, argument.value)
        for key, argument in arguments.keywords.items():
            put(machine, owner, (Const(key),), argument.value)
    elif name in ("get", "pop", "popleft", "setdefault"):
        key_value = given[0] if given and owner.kind == "dict" else UNKNOWN
        if name == "setdefault" and len(given) == 2:
            put(machine, owner, key_value, given[1])
        return join(_container_item(machine, node, owner, key_value), *given[1:])
    elif name == "keys":
        return (machine.container(node, "iterable", rest=join(tuple(owner.items), owner.keys)),)
    elif name == "values":
        return (machine.container(node, "iterable", rest=owner.members()),)
    elif name in ("items", "iteritems", "most_common"):
        return (machine.container(node, "iterable", rest=_pairs(machine, node, owner)),)
    elif name in ("copy", "_asdict"):
        fields = owner.cls.fields if name == "_asdict" and owner.cls else None
        labels: list[Atom] = [Const(field) for field in fields] if fields else list(owner.items)
        items = dict(zip(labels, owner.items.values(), strict=False))
        copy = machine.container(node, "dict" if fields else owner.kind, items, owner.rest)
        copy.keys = owner.keys
        copy.optional |= owner.optional
        return (copy,)
    elif name in ("count", "index"):
        return NUMBER
    elif name not in CHANGING_METHODS:
        machine.escape(node, join((owner,), *given))
        return UNKNOWN
    return NONE
