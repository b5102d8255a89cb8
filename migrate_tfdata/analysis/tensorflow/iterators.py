"""Iterators, their initializers and their elements."""

import ast
from dataclasses import replace
from itertools import count

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.state import Binding
from migrate_tfdata.analysis.tensorflow.datasets import element_of_types, unknown_dataset
from migrate_tfdata.analysis.tensorflow.operations import DEFAULT_GRAPH, as_tensor, map_tensors
from migrate_tfdata.analysis.trace import Frame, Start
from migrate_tfdata.analysis.values import (
    NONE,
    Arguments,
    Atom,
    DataIterator,
    Dataset,
    External,
    Form,
    Handle,
    Initializer,
    IteratorKind,
    Opaque,
    Placeholder,
    Pull,
    Source,
    Tensor,
    Value,
    atoms,
    join,
    only,
)

STRUCTURE_ATTRIBUTES = ("element_spec", "output_classes", "output_shapes", "output_types")
_KINDS = {
    "make_one_shot_iterator": IteratorKind.ONE_SHOT,
    "make_initializable_iterator": IteratorKind.INITIALIZABLE,
    "from_structure": IteratorKind.FROM_STRUCTURE,
    "from_string_handle": IteratorKind.FROM_HANDLE,
}


def call(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    kind = _KINDS.get(name.rpartition(".")[2]) if name.startswith("data.") else None
    if kind in (IteratorKind.ONE_SHOT, IteratorKind.INITIALIZABLE):
        return _over(machine, node, kind, arguments.first())
    if kind is None:
        return ()
    iterator = _iterator(machine, node, kind, ())
    # The structure is that of whichever datasets it is later used with; these are the ones it was told of.
    for argument in [*arguments.positional, *arguments.keywords.values()]:
        for part in ast.walk(argument.node) if argument.node else ():
            for dataset in atoms(machine.frame.values.get(part, ()), Dataset):
                iterator.element = iterator.element or dataset.element
    given = arguments.named(["output_types"] if kind is IteratorKind.FROM_STRUCTURE else ["", "output_types"])
    if not iterator.element and "output_types" in given and "output_classes" not in given:
        iterator.element = element_of_types(machine, node, given["output_types"].value)
    if kind is IteratorKind.FROM_HANDLE:
        handle = only(arguments.first(), Tensor)
        if handle and isinstance(handle.origin, Placeholder):
            iterator.handle = handle.origin
        else:
            machine.doubt(node, "its string handle is not a placeholder")
    return (iterator,)


def _over(machine: Machine, node: ast.AST, kind: IteratorKind, value: Value) -> Value:
    trace, datasets = machine.trace, _datasets(machine, node, value)
    if not trace.is_eager or trace.sessions or machine.state.value(DEFAULT_GRAPH):
        return (_iterator(machine, node, kind, datasets),)
    machine.allocate((node, "eager"), lambda: trace.eager_iterators.append(machine.site(node)))
    trace.eager_loops += [(machine.site(node), last) for last in datasets]
    return machine.opaque(node)


def _datasets(machine: Machine, node: ast.AST, value: Value) -> tuple[Dataset, ...]:
    known = (atom if isinstance(atom, Dataset) else unknown_dataset(machine, node) for atom in value)
    return tuple(
        dict.fromkeys(dataset for dataset, atom in zip(known, value, strict=True) if atom not in NONE)
    )


def _iterator(
    machine: Machine, node: ast.AST, kind: IteratorKind, datasets: tuple[Dataset, ...]
) -> DataIterator:
    def make() -> DataIterator:
        machine.trace.iterators.append(
            DataIterator(machine.site(node), kind, is_traced=bool(machine.tracings))
        )
        return machine.trace.iterators[-1]

    machine.note_plumbing()
    iterator = machine.allocate((kind, _either_branch(machine, node)), make)
    machine.frame.allocations[node, DataIterator] = iterator
    iterator.datasets = tuple(dict.fromkeys(iterator.datasets + datasets))
    iterator.element = join(iterator.element, *(dataset.element for dataset in datasets))
    machine.state.set(
        iterator, Binding((machine.allocate((iterator, Start), lambda: Start(iterator.site, iterator)),))
    )
    return iterator


def _either_branch(machine: Machine, node: ast.AST) -> object:
    """Iterators that the branches of one `if` assign to the same name are one iterator."""
    syntax = machine.frame.module.syntax
    statement = syntax.statement_of(node)
    branching = syntax.parents[statement]
    if not (isinstance(statement, ast.Assign) and isinstance(branching, ast.If)):
        return node
    while isinstance(outer := syntax.parents[branching], ast.If) and outer.orelse == [branching]:
        branching = outer
    target = ast.unparse(statement.targets[0])
    block = next(body for owner in ast.walk(branching) for body in _blocks(owner) if statement in body)
    rivals = [
        other for other in block if isinstance(other, ast.Assign) and ast.unparse(other.targets[0]) == target
    ]
    return (branching, target) if len(rivals) == 1 else node


def _blocks(node: ast.AST) -> list[list[ast.stmt]]:
    return [node.body, node.orelse] if isinstance(node, ast.If) else []


def attribute(machine: Machine, node: ast.AST, owner: DataIterator, name: str) -> Value:
    if name == "initializer":
        machine.note_plumbing()
        return (machine.allocate((node, owner), lambda: Initializer(owner)),)
    if name in STRUCTURE_ATTRIBUTES:
        return machine.opaque(node, "tensorflow.structure")
    return ()


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    kind = _KINDS.get(name) if name.startswith("make_") else None
    if kind and isinstance(owner, (Dataset, Opaque)) and machine.frame.module.dialect.builds_graphs:
        if isinstance(owner, Opaque) and any(name in module.summary.methods for module in machine.modules):
            machine.doubt(node, f"this may be the project's own `{name}`, not TensorFlow's")
        return _over(machine, node, kind, (owner,))
    if not isinstance(owner, DataIterator):
        return ()
    if name == "get_next":
        return _element(machine, node, owner)
    if name == "string_handle":
        machine.note_plumbing()
        return (Handle(owner),)
    if name == "make_initializer":
        machine.note_plumbing()
        initializer = machine.allocate((node, owner), lambda: Initializer(owner, site=machine.site(node)))
        datasets = _datasets(machine, node, arguments.first())
        initializer.datasets = tuple(dict.fromkeys(initializer.datasets + datasets))
        owner.datasets = tuple(dict.fromkeys(owner.datasets + datasets))
        return (initializer,)
    return ()


def _element(machine: Machine, node: ast.AST, iterator: DataIterator) -> Value:
    pull = machine.allocate((node, iterator), lambda: Pull(machine.site(node), iterator))
    sources = frozenset[Source]([pull])
    parts = count()

    def pulled(atom: Atom) -> Value:
        return (replace(as_tensor(atom), sources=sources, certain=sources, origin=pull, part=next(parts)),)

    pull.element = map_tensors(
        machine, node, iterator.element or (Tensor(Form.UNKNOWN),), pulled, (iterator,)
    )
    return pull.element


def dataset_argument(frame: Frame, call: ast.Call) -> ast.expr:
    """The dataset of a call that makes an iterator or an initializer."""
    is_method = not atoms(frame.values[call.func], External)
    if isinstance(call.func, ast.Attribute) and is_method and call.func.attr != "make_initializer":
        return call.func.value
    return call.args[0] if call.args else call.keywords[0].value


def structure_owner(iterator: DataIterator) -> ast.expr | None:
    """The `x` of `from_structure(x.output_types, x.output_shapes)`."""
    call = iterator.site.node
    assert isinstance(call, ast.Call)
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    owners = [asked_for_structure(one) for one in given[iterator.kind is IteratorKind.FROM_HANDLE :]]
    is_one = len(owners) > 1 and all(owners) and len({ast.dump(owner) for owner in owners if owner}) == 1
    return owners[0] if is_one else None


def asked_for_structure(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Attribute) and node.attr in STRUCTURE_ATTRIBUTES:
        return node.value
    is_getter = isinstance(node, ast.Call) and "get_output_" in ast.unparse(node.func)
    return node.args[0] if is_getter and isinstance(node, ast.Call) and node.args else None
