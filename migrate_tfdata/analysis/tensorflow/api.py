"""Send each use of TensorFlow to the model of that part of it."""

import ast
from collections.abc import Sequence

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow import (
    datasets,
    iterators,
    moving,
    operations,
    queues,
    sessions,
    tensors,
)
from migrate_tfdata.analysis.tensorflow.result_types import state_type
from migrate_tfdata.analysis.tensorflow.tensors import derived
from migrate_tfdata.analysis.values import (
    Arguments,
    Atom,
    DataIterator,
    Dataset,
    Fetched,
    Form,
    Plumbing,
    Queue,
    Session,
    Static,
    Table,
    Tensor,
    Value,
    built_in,
    join,
    leaves,
)
from migrate_tfdata.symbols.fates import canonical, is_graph_bound, verdict
from migrate_tfdata.symbols.keras import SESSION_NAMES
from migrate_tfdata.symbols.table import lookup


def call(machine: Machine, node: ast.AST, spelled: str, arguments: Arguments) -> Value:
    name, symbol = canonical(spelled), lookup(verdict(spelled).symbol)
    parameters = symbol.old_parameters or symbol.new_parameters if symbol and symbol.name == spelled else ()
    if machine.frame.module.dialect.builds_graphs:
        if machine.only_streams and (value := moving.call(machine, node, spelled, arguments)):
            return value
        if is_graph_bound(spelled):
            value = queues.call(machine, node, spelled, arguments, parameters)
            machine.note_op(node)
            return value or _graph_bound(machine, node, spelled, arguments, parameters)
    value = (
        iterators.call(machine, node, name, arguments)
        or datasets.call(machine, node, name, arguments, parameters)
        or (() if machine.only_streams else sessions.call(machine, node, name, arguments, parameters))
        or operations.call(machine, node, name, arguments, parameters)
    )
    return _noted(machine, node, value)


def _graph_bound(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str] = ()
) -> Value:
    machine.escape(node, join(*arguments.values()))
    dtype, rank = state_type(name, arguments.named(parameters), arguments.values() or [()])
    return (derived([*arguments.values(), machine.graph_state(node)], Form.UNKNOWN, dtype, rank),)


def call_keras(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    """Empty for all but Keras's session and graph, since a model is unknown code like any other."""
    if not machine.frame.module.dialect.builds_graphs or machine.only_streams:
        return ()
    if name in SESSION_NAMES:
        return _noted(machine, node, sessions.call_keras(machine, node, name, arguments))
    return _noted(machine, node, _graph_bound(machine, node, name, arguments)) if is_graph_bound(name) else ()


def _noted(machine: Machine, node: ast.AST, value: Value) -> Value:
    if built_in(value) or any(isinstance(atom, (Session, Plumbing, Fetched)) for atom in leaves(value)):
        machine.note_op(node)
    return value


def attribute(machine: Machine, node: ast.AST, owner: Atom, name: str) -> Value:
    """Empty for a method."""
    if isinstance(owner, DataIterator):
        return iterators.attribute(machine, node, owner, name)
    if isinstance(owner, Dataset):
        return datasets.attribute(machine, node, owner, name)
    return sessions.attribute(machine, node, owner, name) or tensors.attribute(machine, node, owner, name)


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    """Empty where this is no method of TensorFlow's."""
    if isinstance(owner, Queue):
        machine.note_op(node)
        return queues.call_method(machine, node, owner, name, arguments)
    if machine.only_streams and (value := moving.call_method(machine, node, owner, name, arguments)):
        return value
    if value := sessions.call_method(machine, node, owner, name, arguments):
        return _noted(machine, node, value)
    if value := iterators.call_method(machine, node, owner, name, arguments):
        return value
    if isinstance(owner, Table):
        value = operations.call_table_method(name, arguments)
    elif isinstance(owner, (Tensor, Static)) or name == "get_shape":
        value = tensors.call_method(machine, node, owner, name, arguments)
    else:
        value = datasets.call_method(machine, node, owner, name, arguments)
    return _noted(machine, node, value)
