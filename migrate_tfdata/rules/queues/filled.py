"""A queue that the program fills by hand becomes a dataset of the items, in their order and once."""

import ast
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from migrate_tfdata.analysis.tensorflow.filled_queues import component_types
from migrate_tfdata.analysis.values import (
    Array,
    Const,
    Container,
    Opaque,
    Queue,
    Tensor,
    Value,
    atoms,
    is_python_number,
    join,
    leaves,
)
from migrate_tfdata.edits.spans import Part, operand
from migrate_tfdata.edits.vocabulary import unused_name
from migrate_tfdata.rules.queues.calls import Call, separated, tuple_of

_LONGEST_INLINED = 40


class Filling(NamedTuple):
    """One run that enqueues, with the loops that repeat it, outermost first."""

    items: tuple[ast.expr, ...]
    """One for each tensor of an element."""
    loops: tuple[ast.For, ...]
    is_many: bool
    is_fed: bool
    is_over_list: bool
    """Its first loop goes through a sequence, and not through an iterator."""


def filled(call: Call, queue: Queue, fillings: Sequence[Filling]) -> list[Part]:
    for parameter in ("names", "shared_name"):
        if call.literal(parameter) is not None:
            raise call.refusal(f"this queue has `{parameter}`, which no dataset has")
    columns = [_column(call, fillings, index, dtype) for index, dtype in enumerate(component_types(queue))]
    items = columns[0] if len(columns) == 1 else tuple_of(columns)
    return [f"{call.draft.tf}.data.Dataset.from_tensor_slices(", *items, ")"]


def _column(call: Call, fillings: Sequence[Filling], index: int, dtype: str | None) -> list[Part]:
    """One tensor of all the elements, converted as the queue or its placeholder did."""
    draft, nodes = call.draft, [one.items[index] for one in fillings]
    value = join(*(draft.values.get(node, ()) for node in nodes))
    if dtype is None:
        raise call.refusal("the types of this queue's items are known only at run time")
    if call.literal("shapes") is None and not _have_one_shape(call, fillings, index, dtype):
        raise call.refusal("this queue has no `shapes`, so its items may differ in shape")
    listed = _listed(call, fillings, index)
    is_list = isinstance(listed[0], ast.AST) and _is_list_with_items(draft.values[listed[0]])
    code = "".join(part if isinstance(part, str) else call.code(part) for part in listed)
    if len(listed) > 1 and len(code) > _LONGEST_INLINED:
        listed = [call.named(code, "names" if dtype == "string" else "items")]
    if dtype == "string" and (is_list or not all(one.loops or one.is_many for one in fillings)):
        return listed
    if dtype != "string" and any(one.is_fed for one in fillings):
        function = draft.helper("fed")
    else:
        function = f"{draft.tf}.{'convert_to_tensor' if atoms(leaves(value), Tensor) else 'constant'}"
    return [f"{function}(", *listed, f", {draft.tf}.{dtype})"]


def _have_one_shape(call: Call, fillings: Sequence[Filling], index: int, dtype: str) -> bool:
    """They come from one tensor, or are all scalars."""
    if len(fillings) == 1 and not fillings[0].loops:
        return True
    for one in fillings:
        value = call.draft.values.get(one.items[index], ())
        members = (
            atom.members() if one.is_many and isinstance(atom, Container) else (atom,) for atom in value
        )
        for atom in chain.from_iterable(members):
            is_text = dtype == "string" and isinstance(atom, (Const, Opaque)) and not isinstance(atom, Array)
            if not (is_text or is_python_number(atom)):
                return False
    return True


def _is_list_with_items(value: Value) -> bool:
    """An empty list would become a dataset of floats."""
    return bool(value) and all(
        isinstance(one, Container) and one.kind == "list" and one.items for one in value
    )


def _listed(call: Call, fillings: Sequence[Filling], index: int) -> list[Part]:
    entries: list[list[Part]] = []
    for one in fillings:
        if not (one.loops or one.is_many):
            entries.append([one.items[index]])
            continue
        sequence = _sequence(call, one, one.items[index])
        if len(fillings) == 1:
            return sequence
        entries.append(["*", *(operand(sequence[0]) if isinstance(sequence[0], ast.expr) else sequence)])
    return ["[", *separated(entries), "]"]


def _sequence(call: Call, filling: Filling, item: ast.expr) -> list[Part]:
    """All that one place enqueues."""
    if not filling.loops:
        return [item]
    first = filling.loops[0]
    is_each_item = len(filling.loops) == 1 and ast.unparse(item) == ast.unparse(first.target)
    if is_each_item and filling.is_over_list and not filling.is_many:
        return [first.iter]
    clauses = [part for loop in filling.loops for part in (" for ", loop.target, " in ", *operand(loop.iter))]
    if not filling.is_many:
        return ["[", item, *clauses, "]"]
    name = unused_name(["item"], call.draft.all_names)
    return [f"[{name}", *clauses, f" for {name} in ", *operand(item), "]"]
