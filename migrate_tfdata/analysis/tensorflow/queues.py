"""Input queues, readers and batching ops."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.survey.filled_queues import is_filled_by_hand
from migrate_tfdata.analysis.tensorflow import filled_queues
from migrate_tfdata.analysis.tensorflow.operations import as_tensor, batched, map_tensors, note_seeding
from migrate_tfdata.analysis.values import (
    Argument,
    Arguments,
    Atom,
    Const,
    Container,
    Dequeue,
    Form,
    Plumbing,
    Queue,
    Source,
    Tensor,
    Value,
    atoms,
    join,
    only,
)
from migrate_tfdata.symbols import curated

_METHOD_PARAMETERS = {
    "dequeue": (),
    "dequeue_many": ("n",),
    "dequeue_up_to": ("n",),
    "read": ("queue",),
    "read_up_to": ("queue", "num_records"),
}
_RECORDS = {"read": Tensor(dtype="string", rank=0), "read_up_to": Tensor(dtype="string", rank=1)}


def call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str]
) -> Value:
    is_filled = is_filled_by_hand(machine.frame.module, name)
    named = arguments.named(filled_queues.PARAMETERS if is_filled else parameters)
    if name.endswith(("start_queue_runners", "QueueRunners")):
        machine.trace.runner_starts.append(machine.site(node))
    if _shuffles(name, named):
        note_seeding(machine, node, named.get("seed"), becomes_a_stage=True)
    if name == "train.slice_input_producer":
        return _outputs(machine, node, name, named, arguments.first(), is_batch=False)
    if name in curated.BATCHERS:
        given = arguments.first()
        if name.endswith("_join"):
            given = join(*(atom.members() if isinstance(atom, Container) else (atom,) for atom in given))
        return _outputs(machine, node, name, named, given, is_batch=True)
    if name in curated.MATCHERS:
        return (Tensor(dtype="string", rank=1),)
    if name in curated.THREADS:
        machine.note_plumbing()
        return (machine.allocate(node, lambda: Plumbing("threads")),)
    if name in curated.PRODUCERS or name in curated.READERS or is_filled:
        machine.note_plumbing()
        return (machine.allocate((node, Queue), lambda: Queue(machine.site(node), name, named)),)
    return ()


def _shuffles(name: str, named: dict[str, Argument]) -> bool:
    if name in curated.PRODUCERS:
        return "shuffle" not in named or named["shuffle"].value != (Const(False),)
    return name in curated.BATCHERS and "shuffle" in name


def call_method(machine: Machine, node: ast.AST, owner: Queue, name: str, arguments: Arguments) -> Value:
    if owner.name in curated.FIFO_QUEUES and name in filled_queues.METHODS:
        return filled_queues.fill(machine, node, owner, name, arguments)
    if name not in _METHOD_PARAMETERS:
        machine.escape(node, join((owner,), *arguments.values()))
        return machine.graph_state(node)
    dequeue = _dequeue(machine, node, name, arguments.named(_METHOD_PARAMETERS[name]))
    dequeue.owners = join(dequeue.owners, (owner,))
    if name in _RECORDS:
        tensors = [_RECORDS[name], _RECORDS[name]]
    else:
        tensors = [Tensor(dtype=dtype) for dtype in filled_queues.component_types(owner)]
    if len(tensors) == 1:
        dequeue.result = (_from(dequeue, tensors[0]),)
    else:
        parts = [(replace(_from(dequeue, tensor), part=part),) for part, tensor in enumerate(tensors)]
        dequeue.result = (machine.sequence(node, "tuple" if name in _RECORDS else "list", parts),)
    return dequeue.result


def _outputs(
    machine: Machine, node: ast.AST, name: str, named: dict[str, Argument], given: Value, is_batch: bool
) -> Value:
    dequeue = _dequeue(machine, node, name, named)

    parts = count()

    def output(atom: Atom) -> Value:
        tensor = batched(as_tensor(atom)) if is_batch else Tensor(Form.DENSE, as_tensor(atom).dtype)
        return (replace(_from(dequeue, tensor), part=next(parts)),)

    dequeue.result = map_tensors(machine, node, _with_stacked_members(machine, node, given), output)
    listed = only(dequeue.result, Container)
    if is_batch and listed and listed.kind != "dict" and len(listed.items) == 1 and not listed.rest:
        dequeue.result = listed.members()  # A batching op returns a lone tensor without its list.
    return dequeue.result


def _with_stacked_members(machine: Machine, node: ast.AST, given: Value) -> Value:
    """A queue makes one tensor of each member, even of a list."""

    def stacked(member: Value) -> Value:
        return join(tuple(Tensor() if isinstance(atom, Container) else atom for atom in member))

    def flat(atom: Atom) -> Atom:
        if not (isinstance(atom, Container) and atoms(atom.members(), Container)):
            return atom
        items = {key: stacked(member) for key, member in atom.items.items()}
        return machine.container((node, atom), atom.kind, items, stacked(atom.rest))

    return tuple(map(flat, given))


def _dequeue(machine: Machine, node: ast.AST, name: str, named: dict[str, Argument]) -> Dequeue:
    def make() -> Dequeue:
        machine.trace.dequeues.append(Dequeue(machine.site(node), name, named))
        return machine.trace.dequeues[-1]

    machine.note_plumbing()
    return machine.allocate((node, Dequeue), make)


def _from(dequeue: Dequeue, tensor: Tensor) -> Tensor:
    sources = frozenset[Source]([dequeue])
    result = Tensor(tensor.form, tensor.dtype, tensor.rank, sources, sources, dequeue)
    short_batches = dequeue.arguments.get("allow_smaller_final_batch")
    is_padded = "dynamic_pad" in dequeue.arguments and tensor.has_unknown_size
    may_be_short = short_batches is not None and short_batches.value == (Const(True),)
    return replace(result, has_unknown_size=is_padded or may_be_short)
