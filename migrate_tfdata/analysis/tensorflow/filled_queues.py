"""A `FIFOQueue`, and the ops with which the program itself fills and closes it."""

import ast
from dataclasses import dataclass

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow import models
from migrate_tfdata.analysis.tensorflow.tensors import dtype_named
from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import (
    Argument,
    Arguments,
    Const,
    External,
    Placeholder,
    Plumbing,
    Queue,
    Tensor,
    Value,
    atoms,
    exact_items,
    join,
    leaves,
    only,
)

PARAMETERS = ("capacity", "dtypes", "shapes", "names", "shared_name", "name")
METHODS = ("close", "enqueue", "enqueue_many")
_DTYPE_TEXTS = {"float": "float32"}


@dataclass(eq=False, kw_only=True)
class Fill(Plumbing):
    """An op that puts items into the queues in `of`, or that closes them."""

    site: Site
    method: str
    items: Argument | None


def fill(machine: Machine, node: ast.AST, queue: Queue, method: str, arguments: Arguments) -> Value:
    """An op whose items the graph computes stays a part of that graph."""
    given = join(*arguments.values())
    tensors = atoms(leaves(given), Tensor)
    is_computed = any(one.sources and not isinstance(one.origin, Placeholder) for one in tensors)
    if is_computed or machine.controls or machine.tracings:
        machine.escape(node, (queue,))
        return models.call(machine, node, f"{queue.name}.{method}", arguments)
    items = None if method == "close" else arguments.named(["vals"]).get("vals")
    machine.note_plumbing()
    op = machine.allocate(
        (node, Fill), lambda: Fill("fill", site=machine.site(node), method=method, items=items)
    )
    op.of = join(op.of, (queue,))
    return (op,)


def component_types(queue: Queue) -> list[str | None]:
    """The dtype of each tensor of an element, where that is known."""
    dtypes = queue.arguments.get("dtypes", Argument(())).value
    return [_dtype(one) for one in exact_items(dtypes) or [dtypes]]


def _dtype(value: Value) -> str | None:
    if text := only(value, Const):
        return dtype_named((External(_DTYPE_TEXTS.get(str(text.value), str(text.value))),))
    return dtype_named(value)
