"""Shapes, equality, hashing and the structure attributes of datasets."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.identity import relies_on_identity
from migrate_tfdata.analysis.values import Const, Dataset, Opaque, Static, Tensor, Value, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Span, operand
from migrate_tfdata.findings import Code

_STRUCTURE_ATTRIBUTES = ("output_classes", "output_shapes", "output_types")
_SHAPE_ORIGINS = ("tensorflow.TensorShape", "tensorflow.data.get_output_shapes", "tensorflow.structure")


def rewrite_tensor_behaviour(draft: Draft) -> Iterator[RefusalError]:
    for node in filter(draft.converts, draft.values):
        if isinstance(node, ast.Attribute):
            _rewrite_attribute(draft, node)
        elif found := _unknown_dimension(draft, node) or relies_on_identity(
            node, lambda one: draft.values.get(one, ())
        ):
            yield RefusalError(draft.module, node, found[0], remedy=found[1])


def _rewrite_attribute(draft: Draft, node: ast.Attribute) -> None:
    owner = draft.values.get(node.value, ())
    if node.attr == "value" and _may_be_dimension(node.value, owner):
        # Code that we cannot see may call this in graph scope, where it is still a Dimension.
        is_seen = any(atoms(draft.values.get(part, ()), Tensor) for part in ast.walk(node))
        is_plain = atoms(owner, Static) and (is_seen or isinstance(node.value, ast.Name))
        either = (f"{draft.tf}.compat.dimension_value(", node.value, ")")
        draft.edits.append(draft.text.edit(node, *(operand(node.value) if is_plain else either)))
        draft.explain(node, Code.TF2_NAME, "a TF2 shape holds plain numbers")
    elif node.attr in _STRUCTURE_ATTRIBUTES and _is_dataset(draft, node):
        draft.explain(node, Code.TF2_NAME, f"TF2 datasets have no `{node.attr}`")
        call = draft.syntax.parents[node]
        call = draft.syntax.parents[call] if isinstance(call, ast.keyword) else call
        if _pads_to_own_shapes(call, node):
            assert isinstance(call, ast.Call)
            spans: list[Span] = list(draft.text.arguments(call).values())
            draft.edits += draft.text.removing(spans, spans[1:2])
        else:
            draft.edits.append(draft.text.edit(node, f"{draft.helper(node.attr)}(", node.value, ")"))


def _may_be_dimension(node: ast.expr, value: Value) -> bool:
    return (
        any(atom.kind == "dimension" for atom in atoms(value, Static))
        or any(atom.origin in _SHAPE_ORIGINS for atom in atoms(value, Opaque))
        or (isinstance(node, ast.Subscript) and ast.unparse(node.value).endswith("shape"))
    )


def _is_dataset(draft: Draft, node: ast.Attribute) -> bool:
    owner = draft.values.get(node.value, ())
    is_parameter = (
        any(not atom.origin for atom in atoms(owner, Opaque)) and "data" in ast.unparse(node.value).lower()
    )
    return bool(atoms(owner, Dataset)) or is_parameter


def _pads_to_own_shapes(call: ast.AST, node: ast.Attribute) -> bool:
    """That is the default in TF2."""
    return (
        isinstance(call, ast.Call)
        and isinstance(call.func, ast.Attribute)
        and call.func.attr == "padded_batch"
        and ast.dump(call.func.value) == ast.dump(node.value)
        and [*call.args, *(keyword.value for keyword in call.keywords)][1:2] == [node]
        and len(call.args) <= 2
    )


def _unknown_dimension(draft: Draft, node: ast.AST) -> tuple[str, str] | None:
    if not isinstance(node, ast.Compare):
        return None
    left, right = (draft.values.get(side, ()) for side in (node.left, node.comparators[0]))
    is_dimension = any(atom.kind == "dimension" and atom.of_tensor for atom in atoms(left + right, Static))
    if is_dimension and (Const(None),) in (left, right):
        return "an unknown dimension is None only in TF2", "test its `.value` if that was meant"
    return None
