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


def has_unit_axis(values: dict[ast.AST, Value]) -> bool:
    """For the expressions of one module."""
    return any(_makes_unit_axis(node, values) for node in values)


def _makes_unit_axis(node: ast.AST, values: dict[ast.AST, Value]) -> bool:
    def is_one(expression: ast.AST | None) -> bool:
        found = values.get(expression, ()) if expression else ()
        return any(isinstance(atom, Const) and type(atom.value) is int and atom.value == 1 for atom in found)

    if isinstance(node, ast.Slice):
        upper = node.upper
        return is_one(upper.right if isinstance(upper, ast.BinOp) else upper)
    if isinstance(node, ast.Subscript):
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return ast.unparse(parts[-1]).endswith(("None", "newaxis")) if parts else False
    if isinstance(node, (ast.List, ast.Dict, ast.ListComp)):
        inner = [node.elt] if isinstance(node, ast.ListComp) else ast.iter_child_nodes(node)
        return any(map(_is_single, inner))
    if not isinstance(node, ast.Call):
        return False
    name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
    given = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg not in _NOT_SHAPES)]
    return (
        name in _ADD_AXES
        or (name in _TAKE_SIZES and any(map(is_one, node.args)))
        or (name in _TAKE_VALUES and any(map(_is_single, node.args[:1])))
        or any(isinstance(one, (ast.List, ast.Tuple)) and one.elts and is_one(one.elts[-1]) for one in given)
        or any(one.arg in ("keep_dims", "keepdims") for one in node.keywords)
        or any(one.arg in _SIZE_KEYWORDS and is_one(one.value) for one in node.keywords)
    )


def _is_single(node: ast.AST) -> bool:
    return isinstance(node, ast.List) and len(node.elts) == 1
