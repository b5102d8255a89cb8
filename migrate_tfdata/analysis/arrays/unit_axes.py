"""Signs that a program makes arrays with an axis of length 1."""

import ast

from migrate_tfdata.analysis.values import Const, Value
from migrate_tfdata.symbols.curated import names

_TAKE_SIZES = names(
    "Dense batch dense empty fully_connected ones padded_batch rand randn reshape shuffle_batch zeros"
)
_SIZE_KEYWORDS = names("batch_size count filters label_dimension num_outputs output_dim size units")
_TAKE_VALUES = names("Variable array constant from_tensors")
# What a file holds is not known.
_ADD_AXES = names("atleast_1d atleast_2d expand_dims load loadmat")
_NOT_SHAPES = names("axis ksize multiples perm strides")


def has_unit_size(node: ast.AST, values: dict[ast.AST, Value]) -> bool:
    """As in `batch(1)`, `Dense(1)` and the shape `[None, 1]`."""
    if not isinstance(node, ast.Call):
        return False
    given = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg not in _NOT_SHAPES)]
    shapes = [one.elts for one in given if isinstance(one, (ast.List, ast.Tuple)) and len(one.elts) in (1, 2)]
    sizes = [keyword.value for keyword in node.keywords if keyword.arg in _SIZE_KEYWORDS]
    if _called_name(node) in _TAKE_SIZES:
        sizes += node.args[-1:] if _called_name(node) == "reshape" else node.args
    return any(_is_one(size, values) for size in (*sizes, *(shape[-1] for shape in shapes)))


def may_add_unit_axis(node: ast.AST, values: dict[ast.AST, Value]) -> bool:
    """As in `rows[i:i + 1]`, `row[:, None]`, `{x: [row]}` and `keepdims=True`."""
    if isinstance(node, ast.Slice):
        return _is_one(node.upper.right if isinstance(node.upper, ast.BinOp) else node.upper, values)
    if isinstance(node, ast.Subscript):
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return any(ast.unparse(part).endswith(("None", "newaxis")) for part in parts)
    if isinstance(node, (ast.List, ast.Dict, ast.ListComp)):
        return any(map(_is_single, ast.iter_child_nodes(node)))
    if not isinstance(node, ast.Call):
        return False
    keeps_axes = any(keyword.arg in ("keep_dims", "keepdims") for keyword in node.keywords)
    takes_one = _called_name(node) in _TAKE_VALUES and any(map(_is_single, node.args[:1]))
    return keeps_axes or takes_one or _called_name(node) in _ADD_AXES


def _called_name(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)


def _is_one(node: ast.AST | None, values: dict[ast.AST, Value]) -> bool:
    found = values.get(node, ()) if node else ()
    return any(isinstance(atom, Const) and type(atom.value) is int and atom.value == 1 for atom in found)


def _is_single(node: ast.AST) -> bool:
    return isinstance(node, ast.List) and len(node.elts) == 1
