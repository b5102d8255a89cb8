"""How the interpreter sees code that is halfway from queues or Keras tensors to datasets.

Only the iterators that are written as `dataset.__moving__()` are followed. Their tensors end in a call
`__stream__(tensors)`, which stands for the dataset of those tensors. The rest of the graph is unknown code.
"""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow.datasets import as_element
from migrate_tfdata.analysis.values import (
    Arguments,
    Atom,
    Dataset,
    Form,
    Plumbing,
    Tensor,
    Value,
    join,
    leaves,
)
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import Fate, is_graph_bound, verdict

MOVING = "__moving__"
STREAM = "__stream__"


def call(machine: Machine, node: ast.AST, spelled: str, arguments: Arguments) -> Value:
    if spelled in curated.THREADS or spelled in curated.READERS:
        machine.note_plumbing()
        return (
            machine.allocate(node, lambda: Plumbing("threads" if spelled in curated.THREADS else "idle")),
        )
    if is_graph_bound(spelled) or verdict(spelled).fate is Fate.PLUMBING:
        machine.escape(node, join(*arguments.values()))
        return machine.opaque(node) if spelled in curated.SESSIONS else (Tensor(Form.UNKNOWN),)
    return ()


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    if isinstance(owner, Plumbing):
        machine.note_plumbing()
        return machine.opaque(node, "number") if name == "should_stop" else (owner,)
    if name in ("eval", "run", "make_one_shot_iterator", "make_initializable_iterator"):
        machine.note_effect(node)
        machine.escape(node, tuple(leaves(join((owner,), *arguments.values()), with_keys=True)))
        return machine.opaque(node)
    return ()


def stream(machine: Machine, node: ast.AST, arguments: Arguments) -> Value:
    def make() -> Dataset:
        machine.trace.streams.append(Dataset(machine.site(node), STREAM, arguments.named(["tensors"])))
        return machine.trace.streams[-1]

    machine.note_plumbing()
    dataset = machine.allocate(node, make)
    dataset.element = join(dataset.element, as_element(machine, node, arguments.first(), list_is_tuple=True))
    return (dataset,)
