"""Calls that need a graph: variables, layers, optimizers and collections, and which takes their results need.

A take is an op that consumes an element of the input. A result has it among its `sources` if running the
result may take an element, and also in `certain` if it surely does.
"""

import ast
from collections.abc import Sequence
from dataclasses import replace

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow.result_types import state_type
from migrate_tfdata.analysis.tensorflow.tensors import derived, uncertain
from migrate_tfdata.analysis.values import (
    Arguments,
    BoundMethod,
    Const,
    External,
    Form,
    Function,
    GraphState,
    Instance,
    Partial,
    Tensor,
    Value,
    atoms,
    is_take,
    join,
    leaves,
)
from migrate_tfdata.symbols import models
from migrate_tfdata.symbols.curated import RUNNER_MAKERS


def call(
    machine: Machine, node: ast.AST, name: str, arguments: Arguments, parameters: Sequence[str] = ()
) -> Value:
    given, leaf = arguments.values(), name.rpartition(".")[2]
    machine.escape(node, tuple(atom for atom in leaves(join(*given)) if not isinstance(atom, Tensor)))
    dtype, rank = state_type(name, arguments.named(parameters), given or [()])
    if leaf in models.VARIABLE_MAKERS:
        return (_variable(machine, node, derived(given, Form.UNKNOWN, dtype, rank)),)
    state = machine.graph_state(node, _hides_inputs(machine, name, arguments))
    result = derived([*given, state], Form.UNKNOWN, dtype, rank)
    if models.is_metric(name):
        return (machine.sequence(node, "tuple", [machine.graph_state(node), (result,)]),)
    return (result if models.uses_all_arguments(name) else uncertain(result),)


def _variable(machine: Machine, node: ast.AST, initial: Tensor) -> Tensor:
    """Reading a variable takes nothing, even where setting it up does."""
    reads_inputs = any(map(is_take, initial.sources))
    machine.trace.variables_read_inputs |= reads_inputs
    kept = frozenset(source for source in initial.sources if not is_take(source))
    parts = [(replace(initial, sources=kept, certain=initial.certain & kept),)]
    return derived(
        [*parts, machine.graph_state(node, reads_inputs)], Form.UNKNOWN, initial.dtype, initial.rank
    )


def _hides_inputs(machine: Machine, name: str, arguments: Arguments) -> bool:
    """Whether the result may depend on tensors that the call is not given."""
    leaf = name.rpartition(".")[2]
    if leaf in models.COLLECTION_READERS:
        return not _is_variable_collection(arguments.first())
    if leaf in RUNNER_MAKERS:
        return True
    if leaf in models.VARIABLE_INITIALIZERS:
        return machine.trace.variables_read_inputs
    given = list(leaves(join(*arguments.values())))
    # The function that a layer is given is an activation or the like.
    calls_back = not models.uses_all_arguments(name) and any(
        isinstance(atom, (Function, BoundMethod, Partial)) for atom in given
    )
    return leaf in models.GATHERERS or calls_back or any(one.holds_more for one in atoms(given, Instance))


def _is_variable_collection(key: Value) -> bool:
    spelled = [one.dotted for one in atoms(key, External)] + [str(one.value) for one in atoms(key, Const)]
    return len(spelled) == len(key) and all(
        one.rpartition(".")[2].lower() in models.VARIABLE_COLLECTIONS for one in spelled
    )


def look_up(machine: Machine, node: ast.AST, graph: Value, name: str, arguments: Arguments) -> Value:
    """A method of a graph that gives some of its tensors or ops."""
    machine.escape(node, graph)
    return machine.graph_state(node, _hides_inputs(machine, name, arguments))


def is_part_of_model(tensor: Tensor) -> bool:
    return any(isinstance(source, GraphState) and not is_take(source) for source in tensor.sources)


def attribute(machine: Machine, node: ast.AST, owner: Tensor, name: str) -> Value:
    """A layer keeps the ops of all its calls, and so of whatever it was called on. Empty for other names."""
    if not is_part_of_model(owner) or name not in models.OPS_OF_A_LAYER:
        return ()
    return (uncertain(derived([(owner,), machine.graph_state(node, may_read_inputs=True)], Form.UNKNOWN)),)


def call_method(machine: Machine, node: ast.AST, owner: Tensor, name: str, arguments: Arguments) -> Value:
    """A method of an optimizer, a cell or a layer. Empty for the methods of tensors and their structures."""
    if not is_part_of_model(owner) or name in models.TENSOR_METHODS:
        return ()
    if name in models.METHODS_THAT_GIVE_VARIABLES:
        return machine.graph_state(node)
    result = derived([(owner,), *arguments.values()], Form.UNKNOWN)
    if name == "compute_gradients":
        pair = machine.sequence((node, "pair"), "tuple", [(result,), machine.graph_state(node)])
        return (machine.container(node, "list", rest=(pair,)),)
    return (result if name in models.METHODS_THAT_USE_ALL_ARGUMENTS else uncertain(result),)
