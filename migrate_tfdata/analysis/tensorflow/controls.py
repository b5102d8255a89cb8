"""`with tf.control_dependencies(ops)`, which makes each op that is built inside it run those ops too."""

import ast
from dataclasses import replace

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.tensorflow.operations import map_tensors
from migrate_tfdata.analysis.tensorflow.tensors import derived, uncertain
from migrate_tfdata.analysis.values import NONE, Atom, External, Form, Tensor, Value, atoms, leaves
from migrate_tfdata.symbols.fates import api_name


def controls_inside(machine: Machine, node: ast.expr) -> Value:
    """The ops in force inside `with node:`, as one tensor. Empty if they depend on nothing."""
    if not (isinstance(node, ast.Call) and _is_control_dependencies(machine, node)):
        return machine.controls
    if node.args and machine.frame.values.get(node.args[0]) == NONE:
        return ()
    given = [*node.args, *(keyword.value for keyword in node.keywords)]
    together = derived(
        [machine.controls, *(machine.frame.values.get(one, ()) for one in given)], Form.UNKNOWN
    )
    return (together,) if together.sources else ()


def _is_control_dependencies(machine: Machine, call: ast.Call) -> bool:
    """It is a function, and a method of a graph."""
    if isinstance(call.func, ast.Attribute) and call.func.attr == "control_dependencies":
        return True
    called = (api_name(atom.dotted) for atom in atoms(machine.frame.values.get(call.func, ()), External))
    return any(api and api.name == "control_dependencies" for api in called)


def controlled(machine: Machine, node: ast.AST, value: Value, is_new_op: bool = True) -> Value:
    """A result with the ops that are in force. One that may have been built earlier need not run them."""
    if not machine.controls or not atoms(leaves(value), Tensor):
        return value
    (controls,) = atoms(machine.controls, Tensor)
    added = controls if is_new_op else uncertain(controls)

    def change(atom: Atom) -> Value:
        if not isinstance(atom, Tensor) or atom.is_feature:
            return (atom,)
        return (replace(atom, sources=atom.sources | added.sources, certain=atom.certain | added.certain),)

    return map_tensors(machine, node, value, change, ("controlled",))
