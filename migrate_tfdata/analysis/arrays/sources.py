"""NumPy values that come from other libraries, known by the names of what gives them."""

import ast

from migrate_tfdata.analysis.arrays import functions
from migrate_tfdata.analysis.arrays.types import ArrayType, new_value
from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import (
    SOME_AXES,
    WIDE,
    Arguments,
    Atom,
    Method,
    Opaque,
    Tensor,
    Value,
    atoms,
    join,
    leaves,
)
from migrate_tfdata.symbols.curated import names

_PREDICTING = names("predict predict_classes predict_on_batch predict_proba")
_IMAGE_LIBRARIES = ("cv2.", "imageio.", "scipy.", "skimage.")


def _guessed(machine: Machine, node: ast.AST, dtype: str, rank: int | None) -> Value:
    return (new_value(machine, node, ArrayType(dtype, rank, is_guessed=True), origin=""),)


def image(machine: Machine, node: ast.AST, dotted: str) -> Value:
    """Empty unless the function gives the pixels of an image."""
    is_image = dotted.startswith(_IMAGE_LIBRARIES) and dotted.endswith(("imdecode", "imread", "imresize"))
    return _guessed(machine, node, "uint8", SOME_AXES) if is_image else ()


def method_result(
    machine: Machine, node: ast.AST, method: Method, arguments: Arguments, found: Value
) -> Value:
    """What a model, a random generator or a session that was not followed gives. Empty for other methods."""
    is_unknown = isinstance(method.receiver, (Opaque, Tensor)) and all(
        isinstance(atom, (Opaque, Tensor)) for atom in found
    )
    if not is_unknown or not isinstance(node, ast.Call) or not arguments.values():
        return ()
    if isinstance(method.receiver, Opaque) and method.receiver.origin == "numpy.random.RandomState":
        drawn = functions.random_type(method.name, arguments)
        return (new_value(machine, node, drawn, origin=f"numpy.random.{method.name}"),) if drawn else ()
    if method.name == "run" and "sess" in ast.unparse(node.func).lower():
        return _guessed(machine, node, WIDE, None)
    if method.name not in (*_PREDICTING, "evaluate") or atoms(leaves(join(*arguments.values())), Tensor):
        return ()
    return _guessed(machine, node, WIDE, 0 if method.name == "evaluate" else None)


def hook_results(machine: Machine, node: ast.AST, owner: Atom, name: str) -> Value:
    """`run_values.results` in a `SessionRunHook`. Empty for other attributes."""
    function = machine.scope.block.node
    if name != "results" or not isinstance(owner, Opaque) or not isinstance(function, ast.FunctionDef):
        return ()
    return _guessed(machine, node, WIDE, None) if function.name == "after_run" else ()
