"""What a step does, as labels such as `call print`, `store total` or `loop`.

Labels stay the same when a statement is moved, split, joined to another or spelled in TF2.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.check.losses.rewrite import MODEL, Side
from migrate_tfdata.check.losses.runs import givings, operands
from migrate_tfdata.check.scopes import FUNCTIONS, import_of, last_name, parameter_names
from migrate_tfdata.check.steps import Step
from migrate_tfdata.trees import walk

HANDLE_THE_END = "handle the end of the data"
LEAVE_AT_THE_END = "leave at the end of the data"
TAKE = "take an element"
START = "start a pass"
CONVERT = "give a fed value its type"
BATCH = "batch"
PRODUCE = "make a dataset of items"
_CALLS = {
    **dict.fromkeys(["get_next", "next"], TAKE),
    **dict.fromkeys(
        ["__iter__", "as_numpy_iterator", "batches", "evaluate", "fit", "iter", "predict"], START
    ),
    **dict.fromkeys(["TensorSpec", "constant", "fed"], CONVERT),
    **dict.fromkeys(["batch", "padded_batch"], BATCH),
    **dict.fromkeys(["from_tensor_slices", "from_tensors"], PRODUCE),
}
_STAND_FOR = {
    **dict.fromkeys(["shuffle_and_repeat", "shuffle_then_repeat"], ("shuffle", "repeat")),
    "initialize": ("global_variables_initializer", "initialize_all_variables"),
}
_ENDS = ("OutOfRangeError", "StopIteration")
_NAMED_BY_KEYWORD = (ast.Assert, ast.Break, ast.Continue, ast.If, ast.Raise, ast.Return, ast.match_case)


def deeds_of(side: Side, step: Step) -> Iterator[str]:
    yield from structure(side, step)
    yield from map(store, step.targets)
    yield from filter(None, (operation(side, node) for node in step.nodes))
    node = step.node
    if isinstance(node, ast.For):
        yield from (START, TAKE, HANDLE_THE_END, LEAVE_AT_THE_END)
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        yield from (f"store {import_of(node, alias)[0]}" for alias in node.names)
    elif isinstance(node, (ast.Global, ast.Nonlocal)):
        yield from (f"declare {name}" for name in node.names)
    elif isinstance(node, FUNCTIONS):
        yield from (parameter(node.name, name) for name in parameter_names(node.args))
    calls = [last_name(inner.func) for inner in step.calls]
    plumbing = [_CALLS[name] for name in calls if name in _CALLS]
    yield from plumbing
    for name in calls:
        yield from (f"call {old_name}" for old_name in _STAND_FOR.get(name, ()))
    for call in step.calls:
        yield from _deeds_of_model(side, step, call)
    if (
        START not in plumbing
        and not isinstance(node, ast.For)
        and any(name in side.functions for name in calls)
    ):
        yield START  # The function may loop over a dataset that it is given.


def _deeds_of_model(side: Side, step: Step, call: ast.Call) -> Iterator[str]:
    if side.outside_names.get(call.func) == MODEL:
        yield (
            "call InteractiveSession"
            if any(one.arg == "default" for one in call.keywords)
            else "call Session"
        )
    fetches, feeds = operands(side, step, call)
    if fetches:
        yield TAKE
        yield from givings(side, step, [*fetches, *feeds])
    if definition := side.model_step(step, call.func):
        # Runs with the same fetches share a step.
        yield from filter(None, (operation(side, node) for node in walk(definition)))


def structure(side: Side, step: Step) -> Iterator[str]:
    node = step.node
    if leaves_at_the_end(side, step):
        yield LEAVE_AT_THE_END
    elif isinstance(node, ast.ExceptHandler):
        yield from (HANDLE_THE_END if kind in _ENDS else f"handle {kind}" for kind in _caught(side, node))
    elif isinstance(node, (ast.For, ast.While)):
        yield "loop"
    elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield f"define {node.name}"
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        yield f"say {node.value.value!r}"
    elif isinstance(node, ast.AugAssign):
        yield f"compute {type(node.op).__name__}"
    elif isinstance(node, _NAMED_BY_KEYWORD):
        yield type(node).__name__.lower()


def _caught(side: Side, handler: ast.ExceptHandler) -> list[str]:
    if handler.type is None:
        return ["BaseException"]
    return [
        side.real_name(kind)
        for kind in (handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type])
    ]


def leaves_at_the_end(side: Side, step: Step) -> bool:
    is_jump = isinstance(step.node, (ast.Break, ast.Continue)) or (
        isinstance(step.node, ast.Return) and not step.header
    )
    handler = step.parent.node if step.parent else None
    if not (is_jump and isinstance(handler, ast.ExceptHandler)):
        return False
    return not {"BaseException", "Exception", "OpError", *_ENDS}.isdisjoint(_caught(side, handler))


def store(target: ast.expr) -> str:
    return "store an item" if isinstance(target, ast.Subscript) else f"store {last_name(target)}"


def parameter(function: str, name: str) -> str:
    return f"take {name} in {function}"


def operation(side: Side, node: ast.AST) -> str | None:
    if isinstance(node, ast.Call):
        is_end = last_name(node.func) == "suppress" and all(
            side.real_name(kind) in _ENDS for kind in node.args
        )
        name = side.name_in_tf2(node.func)
        if name == "run" and node.func in side.outside_names:
            return "call a library's run"  # Such as `tf.app.run`, for which no run of a model can stand.
        return HANDLE_THE_END if is_end else f"call {name}"
    if isinstance(node, ast.BinOp):
        return f"compute {type(node.op).__name__}"
    return "yield" if isinstance(node, (ast.Yield, ast.YieldFrom)) else None
