"""The ops that fail on some values, which building the graph did not notice."""

import ast
from dataclasses import replace

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Container, Effect, External, Risk, Tensor, Value, atoms, sources_of
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name, canonical
from migrate_tfdata.symbols.ops import RANDOM

_FAIL_ON_VALUES = names(
    """cholesky crop_to_bounding_box div embedding_lookup ensure_shape floordiv floormod gather
    gather_nd inv matrix_solve pad_to_bounding_box random_crop reshape scatter_nd slice solve sparse_to_dense
    split squeeze substr to_dense to_number top_k truncatediv unstack"""
)
_CHECKS = ("assert_", "check_", "decode_", "parse_")


def can_fail(frame: Frame, node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.FloorDiv, ast.Mod)):
        return bool(atoms(frame.values.get(node.right, ()), Tensor))
    return any(op in _FAIL_ON_VALUES or op.startswith(_CHECKS) for op in _ops_called(frame, node))


def _ops_called(frame: Frame, node: ast.AST) -> list[str]:
    functions = atoms(frame.values.get(node.func, ()), External) if isinstance(node, ast.Call) else []
    apis = filter(None, (api_name(function.dotted) for function in functions))
    return [canonical(api.name).rpartition(".")[2] for api in apis]


def with_own_risk(frame: Frame, op: ast.Call | ast.BinOp, value: Value) -> Value:
    """The result of an op that waits for a run, marked with that op if running it needlessly would show."""
    sources = sources_of(value)
    if not sources or op in frame.callees:
        return value
    operands = op.args if isinstance(op, ast.Call) else [op.left, op.right]
    given = (tensor for operand in operands for tensor in atoms(frame.values.get(operand, ()), Tensor))
    has_effect = any(one.site.node is op and one.name not in RANDOM for one in atoms(sources, Effect))
    if has_effect or can_fail(frame, op):
        return _marked(value, Risk(op, needs_whole_batches=_ops_called(frame, op) == ["reshape"]))
    # A short last batch does not fit a constant that was made for a whole one.
    has_constant = any(tensor.rank and not tensor.sources for tensor in given)
    return _marked(value, Risk(op, needs_whole_batches=True)) if has_constant else value


def _marked(value: Value, risk: Risk) -> Value:
    def marked(inner: Value) -> Value:
        return tuple(replace(one, risks=one.risks | {risk}) if isinstance(one, Tensor) else one for one in inner)

    for parts in atoms(value, Container):
        parts.items, parts.rest = {key: marked(item) for key, item in parts.items.items()}, marked(parts.rest)
    return marked(value)
