"""In which form values and streams can cross a boundary."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    NONE,
    Const,
    Container,
    Effect,
    Placeholder,
    Sources,
    Tensor,
    Value,
    atoms,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.flow.graph import Arrival, Op, Take, Use
from migrate_tfdata.flow.selection import origins_of
from migrate_tfdata.flow.streams import Holding

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder
    from migrate_tfdata.flow.slices import Slice


def roots_of(sources: Sources) -> frozenset[object]:
    return frozenset([*origins_of(sources), *atoms(sources, Placeholder)])


def element_of(piece: Slice) -> Value:
    """What a `map` yields that returns the slice's results."""
    values = piece.values
    if len(values) > 1:
        return (Container("tuple", {Const(index): value for index, value in enumerate(values)}),)
    return tuple(
        Container("tuple", atom.items, atom.rest)
        if isinstance(atom, Container) and atom.kind == "list"
        else atom
        for atom in values[0]
    )


def is_list(piece: Slice) -> bool:
    values = piece.values
    return len(values) == 1 and any(one.kind == "list" for one in atoms(values[0], Container))


def is_whole_element(piece: Slice) -> bool:
    """Whether the results are the very element that is taken, or its parts in order."""
    use = piece.use
    is_wired = all(step in use.takes or (isinstance(step, Op) and step.is_wiring) for step in use.steps)
    exprs = [result for result in use.results if isinstance(result, ast.expr)]
    if len(use.takes) != 1 or not is_wired or not all(map(piece.builder.ops.is_wiring, exprs)):
        return False
    if _is_unpacked_in_order(use):
        return True
    values, element = piece.values, piece.elements[use.takes[0]]
    whole = only(element, Container)
    parts = (
        list(whole.items.values()) if whole and whole.kind in ("tuple", "list") and not whole.rest else None
    )
    if any(container.changed_at for value in values for container in _containers(value)):
        return False
    rebuilt = only(values[0], Container) if len(values) == 1 else None
    is_rebuilt = (
        rebuilt is not None and rebuilt.kind in ("tuple", "list") and not rebuilt.cls and not rebuilt.rest
    )
    given = list(rebuilt.items.values()) if rebuilt and is_rebuilt else values
    is_spread = given == parts and (len(given) > 1 or is_rebuilt) and len(set(given)) == len(given)
    return values == [element] or (is_spread and not (whole and whole.cls and is_rebuilt))


def _is_unpacked_in_order(use: Use) -> bool:
    """For `x, y = iterator.get_next()` and then `x, y`, which holds even where the element is not known."""
    match use.steps:
        case [
            Take(outputs=[element]),
            Op(node=ast.Assign(targets=[ast.Tuple(elts=targets)], value=value)) as op,
        ]:
            first = use.results[0]
            results = first.elts if len(use.results) == 1 and isinstance(first, ast.Tuple) else use.results
            given = [use.inputs.get(one) if isinstance(one, ast.expr) else one for one in results]
            is_plain = not any(one.cls for one in atoms(use.takes[0].element, Container))
            return (
                is_plain
                and op.inputs.get(value) is element
                and len(set(given)) > 1
                and given == list(map(op.targets.get, targets))
            )
    return False


def _containers(value: Value) -> list[Container]:
    """At any depth."""
    found = dict.fromkeys(atoms(value, Container))
    pending = list(found)
    for container in pending:
        inner = [one for one in atoms(container.members(), Container) if one not in found]
        found.update(dict.fromkeys(inner))
        pending += inner
    return pending


def can_be_mapped(piece: Slice) -> bool:
    """Whether a `map` over the one stream of the slice can yield its results."""
    (holding,) = piece.holdings.values()
    if not isinstance(holding, Holding) or not holding.stream.has_dataset or piece.use.feeds:
        return False
    values, selection = piece.values, piece.selection
    is_read = any(origin in piece.builder.readers.runs for origin in holding.origins)
    if holding.stream.is_built or (is_read and atoms(sources_of(piece.value), Effect)):
        return False
    inner = values if len(values) > 1 else [join(*(one.members() for one in atoms(values[0], Container)))]
    return (
        all(one.kind in ("tuple", "dict") for value in inner for one in _containers(value))
        and all(one.kind in ("tuple", "dict", "list") for one in atoms(piece.value, Container))
        and all(
            isinstance(one, Tensor) or one in NONE or selection.is_plumbing_atom(one)
            for one in leaves(piece.value)
        )
    )


def goes_on_across(builder: Builder, arrival: Arrival, call: Frame, holding: Holding) -> bool:
    """Whether a pass that has begun on the near side of a boundary is read on the far side."""
    if holding.stream.is_running or arrival is Arrival.MERGED:
        return holding.stream.is_running
    readers, keeper = builder.readers, builder.routes.keeper(call)
    kept_on = keeper or (call.receiver if arrival is Arrival.RETURNED else None)
    owners = [call, *(frame for frame in builder.frames if kept_on and frame.receiver is kept_on)]
    inside = {inner for frame in owners for inner in frame.below()}
    inside |= {frame for frame in builder.frames if call in frame.closures()}
    entry = next(iter(call.statements.values()))
    for one in (one for origin in holding.origins for one in readers.passes.get(origin, ())):
        places = {run.site.frame in inside for run in readers.of(one)}
        starts_inside = one.site.frame in inside and not (one.session and one.site is one.origin.site)
        if arrival is Arrival.RETURNED:
            if False in places and (starts_inside or True in places):
                return True
        elif True in places and not starts_inside:
            can_start_there = holding.stream.has_dataset and not holding.stream.is_built
            if False in places or entry.repeats_within(one.site) or not can_start_there:
                return True
    return False
