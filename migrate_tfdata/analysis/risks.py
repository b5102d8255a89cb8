"""The ops that must not run needlessly, since they can fail on some values or have effects.

A TF1 run executed only the ops that it needed. Each tensor carries the risky ops behind it, so that a
rewrite can tell whether it would add one to a run.
"""

import ast
from dataclasses import replace

from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import (
    Container,
    Effect,
    External,
    Form,
    GraphState,
    Risk,
    Sources,
    Tensor,
    Value,
    atoms,
    join,
    sources_of,
)
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import api_name, canonical
from migrate_tfdata.symbols.ops import RANDOM

Operation = ast.Call | ast.BinOp | ast.Subscript
_FAIL_ON_VALUES = names(
    """cholesky crop_to_bounding_box div embedding_lookup ensure_shape floordiv floormod gather
    gather_nd inv matrix_solve pad_to_bounding_box random_crop reshape scatter_nd slice solve sparse_to_dense
    split squeeze substr to_dense to_number top_k truncatediv unstack"""
)
_CHECKS = ("assert_", "check_", "decode_", "parse_")


def can_fail(frame: Frame, node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.FloorDiv, ast.Mod)):
        return bool(atoms(frame.values.get(node.right, ()), Tensor))
    if isinstance(node, ast.Subscript):
        is_index = not isinstance(node.slice, (ast.Slice, ast.Tuple))
        indexed = atoms(frame.values.get(node.value, ()), Tensor)
        return is_index and any(one.has_unknown_size and one.form is Form.DENSE for one in indexed)
    return any(op in _FAIL_ON_VALUES or op.startswith(_CHECKS) for op in _ops_called(frame, node))


def with_own_risk(trace: Trace, frame: Frame, op: Operation, result: Value) -> Value:
    """The result of an op, marked with that op if it is risky and waits for a run."""
    sources = sources_of(result)
    # A model's ops stay in its graph, and a function of the project marks its own.
    is_model = any(type(source) is GraphState for source in sources)
    if not sources or is_model or frame.direct_callees(op):
        return result
    risk = _risk_of(frame, op, sources)
    draw = trace.seedings.get((frame, op))
    if draw and draw.op_seed:
        risk = Risk(op, is_only_a_draw=risk is None)
    return _marked(result, risk) if risk else result


def _risk_of(frame: Frame, op: Operation, sources: Sources) -> Risk | None:
    if _ops_called(frame, op) == ["reshape"]:
        return Risk(op, needs_whole_batches=True)
    has_effect = any(
        effect.site.node is op and effect.name not in RANDOM for effect in atoms(sources, Effect)
    )
    if has_effect or can_fail(frame, op):
        return Risk(op)
    if isinstance(op, ast.Subscript):
        return None
    operands = op.args if isinstance(op, ast.Call) else [op.left, op.right]
    given = atoms(join(*(frame.values.get(operand, ()) for operand in operands)), Tensor)
    # A short last batch does not fit a constant that was made for a whole one.
    if any(tensor.rank and not tensor.sources for tensor in given):
        return Risk(op, needs_whole_batches=True)
    return None


def _ops_called(frame: Frame, node: ast.AST) -> list[str]:
    functions = atoms(frame.values.get(node.func, ()), External) if isinstance(node, ast.Call) else []
    apis = filter(None, (api_name(function.dotted) for function in functions))
    return [canonical(api.name).rpartition(".")[2] for api in apis]


def _marked(result: Value, risk: Risk) -> Value:
    """An op such as `split` gives a container of tensors."""
    for parts in atoms(result, Container):
        parts.items = {key: _with_risk(item, risk) for key, item in parts.items.items()}
        parts.rest = _with_risk(parts.rest, risk)
    return _with_risk(result, risk)


def _with_risk(value: Value, risk: Risk) -> Value:
    def marked(tensor: Tensor) -> Tensor:
        return replace(tensor, risks=tensor.risks | {risk}, certain_risks=tensor.certain_risks | {risk})

    return tuple(marked(one) if isinstance(one, Tensor) else one for one in value)
