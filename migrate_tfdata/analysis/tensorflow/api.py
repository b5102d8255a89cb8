"""Send each use of TensorFlow to the model of that part of it."""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.tensorflow import (
    datasets,
    iterators,
    models,
    operations,
    queues,
    session_helpers,
    sessions,
    tensors,
)
from migrate_tfdata.analysis.tensorflow.controls import controlled
from migrate_tfdata.analysis.values import (
    Arguments,
    Atom,
    DataIterator,
    Dataset,
    Fetched,
    Plumbing,
    Queue,
    Session,
    Static,
    Table,
    Tensor,
    Value,
    built_in,
    leaves,
)
from migrate_tfdata.symbols.curated import SESSION_HELPERS, THREADS
from migrate_tfdata.symbols.fates import canonical, is_graph_bound, verdict
from migrate_tfdata.symbols.keras import SESSION_NAMES
from migrate_tfdata.symbols.models import (
    GRAPH_LOOKUPS,
    MAY_GIVE_THEIR_ARGUMENT,
    METHODS_THAT_USE_ALL_ARGUMENTS,
    VARIABLE_MAKERS,
    uses_all_arguments,
)
from migrate_tfdata.symbols.table import lookup


def call(machine: Machine, node: ast.AST, spelled: str, arguments: Arguments) -> Value:
    name, symbol = canonical(spelled), lookup(verdict(spelled).symbol)
    parameters = symbol.old_parameters or symbol.new_parameters if symbol and symbol.name == spelled else ()
    if machine.frame.module.dialect.builds_graphs:
        if spelled in SESSION_HELPERS:
            return _noted(machine, node, session_helpers.call(machine, node, spelled, arguments, parameters))
        if is_graph_bound(spelled) or (spelled in THREADS and _starts_queue_runners(machine.frame.module)):
            value = queues.call(machine, node, spelled, arguments, parameters)
            machine.note_op(node)
            return value or _model_call(machine, node, spelled, arguments, parameters)
    value = (
        iterators.call(machine, node, name, arguments)
        or datasets.call(machine, node, name, arguments, parameters)
        or sessions.call(machine, node, name, arguments, parameters)
    )
    if not value:
        value = operations.call(machine, node, name, arguments, parameters)
        value = controlled(machine, node, value, is_new_op=name not in MAY_GIVE_THEIR_ARGUMENT)
    return _noted(machine, node, value)


def _model_call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: tuple[str, ...] = ()
) -> Value:
    value = models.call(machine, node, name, arguments, parameters)
    if name.rpartition(".")[2] in VARIABLE_MAKERS:
        return value
    return controlled(machine, node, value, is_new_op=uses_all_arguments(name))


def call_keras(machine: Machine, node: ast.AST, name: str, arguments: Arguments) -> Value:
    """Empty for all but Keras's session and graph, since a model is unknown code like any other."""
    if not machine.frame.module.dialect.builds_graphs:
        return ()
    if name in SESSION_NAMES:
        return _noted(machine, node, sessions.call_keras(machine, node, name, arguments))
    return _noted(machine, node, _model_call(machine, node, name, arguments)) if is_graph_bound(name) else ()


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
    if isinstance(owner, Tensor) and (value := models.attribute(machine, node, owner, name)):
        return value
    return sessions.attribute(machine, node, owner, name) or tensors.attribute(machine, node, owner, name)


def call_method(machine: Machine, node: ast.AST, owner: Atom, name: str, arguments: Arguments) -> Value:
    """Empty where this is no method of TensorFlow's."""
    if isinstance(owner, Queue):
        machine.note_op(node)
        return queues.call_method(machine, node, owner, name, arguments)
    if isinstance(owner, Plumbing) and (
        value := session_helpers.call_method(machine, node, owner, name, arguments)
    ):
        return _noted(machine, node, value)
    if value := sessions.call_method(machine, node, owner, name, arguments):
        return _noted(machine, node, value)
    if value := iterators.call_method(machine, node, owner, name, arguments):
        return value
    if isinstance(owner, Plumbing) and owner.kind == "graph" and name in GRAPH_LOOKUPS:
        value = models.look_up(machine, node, (owner,), name, arguments)
    elif isinstance(owner, Tensor) and (value := models.call_method(machine, node, owner, name, arguments)):
        value = controlled(machine, node, value, is_new_op=name in METHODS_THAT_USE_ALL_ARGUMENTS)
    elif isinstance(owner, Table):
        value = operations.call_table_method(name, arguments)
    elif isinstance(owner, (Tensor, Static)) or name == "get_shape":
        value = tensors.call_method(machine, node, owner, name, arguments)
        value = controlled(machine, node, value) if name.startswith("assign") else value
    else:
        value = datasets.call_method(machine, node, owner, name, arguments)
    return _noted(machine, node, value)


def _starts_queue_runners(module: Module) -> bool:
    """Otherwise its coordinator serves threads of its own, as it can in TF2."""
    return any(api.name in THREADS and is_graph_bound(api.name) for api, _ in module.tensorflow_uses)
