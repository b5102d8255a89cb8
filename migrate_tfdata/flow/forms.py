"""In which form the results of a slice can travel with their stream: as its elements, or through a `map`."""

import ast
from collections.abc import Iterable

from migrate_tfdata.analysis.values import (
    NONE,
    Atom,
    Const,
    Container,
    Effect,
    Tensor,
    Value,
    atoms,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.flow.graph import Op, Take, Use
from migrate_tfdata.flow.ops import OpFinder
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.flow.slices import Slice
from migrate_tfdata.flow.streams import Holding


def element_of(piece: Slice) -> Value:
    """What a `map` yields that returns the slice's results."""
    if len(piece.values) > 1:
        return (Container("tuple", {Const(index): value for index, value in enumerate(piece.values)}),)
    return tuple(map(_list_as_tuple, piece.values[0]))


def _list_as_tuple(atom: Atom) -> Atom:
    if isinstance(atom, Container) and atom.kind == "list":
        return Container("tuple", atom.items, atom.rest)
    return atom


def is_list(piece: Slice) -> bool:
    values = piece.values
    return len(values) == 1 and any(one.kind == "list" for one in atoms(values[0], Container))


def are_whole_elements(ops: OpFinder, slices: Iterable[Slice]) -> bool:
    """Whether the results of each are the very element that it takes, or that element's parts in order."""
    return all(
        _is_only_wiring(ops, piece.use) and (_is_unpacked_in_order(piece.use) or _equals_element(piece))
        for piece in slices
    )


def _is_only_wiring(ops: OpFinder, use: Use) -> bool:
    """Whether it takes one element, and computes nothing."""
    others = [step for step in use.steps if not isinstance(step, Take)]
    if len(use.takes) != 1 or not all(isinstance(step, Op) and step.is_wiring for step in others):
        return False
    return all(ops.is_wiring(result) for result in use.results if isinstance(result, ast.expr))


def _is_unpacked_in_order(use: Use) -> bool:
    """For `x, y = iterator.get_next()` and then `x, y`, which holds even where the element is not known."""
    match use.steps:
        case [Take() as take, Op(node=ast.Assign(targets=[ast.Tuple(elts=targets)], value=value)) as op]:
            is_named_tuple = any(one.cls for one in atoms(take.element, Container))
            if is_named_tuple or take.outputs != [op.inputs.get(value)]:
                return False
            first = use.results[0]
            results = first.elts if len(use.results) == 1 and isinstance(first, ast.Tuple) else use.results
            given = [use.inputs.get(one) if isinstance(one, ast.expr) else one for one in results]
            return len(set(given)) > 1 and given == [op.targets.get(target) for target in targets]
    return False


def _equals_element(piece: Slice) -> bool:
    values, element = piece.values, piece.taken[piece.use.takes[0]].element
    if any(container.changed_at for container in _containers(piece.value)):
        return False
    if values == [element]:
        return True
    whole = _fixed_sequence(element)
    if whole is None:
        return False
    parts = list(whole.items.values())
    if len(set(parts)) < len(parts):
        return False  # Parts that look alike may have been swapped.
    if len(values) > 1:
        return values == parts
    rebuilt = _fixed_sequence(values[0]) if values else None
    return rebuilt is not None and not (rebuilt.cls or whole.cls) and list(rebuilt.items.values()) == parts


def _fixed_sequence(value: Value) -> Container | None:
    """The one tuple or list that a value is, if each of its items is known."""
    found = only(value, Container)
    return found if found and found.kind in ("tuple", "list") and not found.rest else None


def _containers(value: Value) -> list[Container]:
    """At any depth."""
    found = atoms(value, Container)
    for container in found:
        found += [one for one in atoms(container.members(), Container) if one not in found]
    return found


def sole_dataset(piece: Slice) -> Holding | None:
    """The stream whose elements are all that a slice needs, if that is a dataset."""
    if len(piece.taken) != 1 or piece.use.feeds:
        return None
    return next((holding for holding in piece.holdings if holding.stream.has_dataset), None)


def can_be_mapped(selection: Selection, readers: Readers, piece: Slice) -> bool:
    """Whether a `map` over one stream can yield the results of a slice."""
    holding = sole_dataset(piece)
    if holding is None or holding.stream.is_built:
        return False
    is_run = any(origin in readers.runs for origin in holding.origins)
    if is_run and atoms(sources_of(piece.value), Effect):
        return False
    return _keeps_its_structure(piece) and all(
        isinstance(one, Tensor) or one in NONE or selection.is_plumbing_atom(one)
        for one in leaves(piece.value)
    )


def _keeps_its_structure(piece: Slice) -> bool:
    """A `map` makes one tensor of a list, unless that list is all that its function returns."""
    outermost = atoms(piece.value, Container)
    inner = piece.value if len(piece.values) > 1 else join(*(one.members() for one in outermost))
    if any(one.kind not in ("tuple", "dict", "list") for one in outermost):
        return False
    return all(one.kind in ("tuple", "dict") for one in _containers(inner))
