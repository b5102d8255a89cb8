"""How many elements a stream has, and how often a loop runs, where the source says so."""

import ast
import operator
from collections.abc import Callable

from migrate_tfdata.analysis.trace import Frame, Loop
from migrate_tfdata.analysis.values import Argument, Const, Dataset, Dequeue, Queue, only
from migrate_tfdata.symbols.curated import names

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}
_RANGES = names("arange range xrange")
_KEEP_ROWS = names("array asarray constant convert_to_tensor list random_shuffle shuffle tqdm tuple")
_KEEP_LENGTH = names(
    """assert_element_shape cache enumerate enumerate_dataset map prefetch repeat shuffle shuffle_and_repeat
    with_options zip"""
)
_BATCHES = names("batch batch_and_drop_remainder map_and_batch padded_batch")


def called_name(node: ast.AST | None) -> str:
    """The last word of what a call calls, or nothing for another node."""
    callee = node.func if isinstance(node, ast.Call) else None
    return (
        callee.attr
        if isinstance(callee, ast.Attribute)
        else callee.id
        if isinstance(callee, ast.Name)
        else ""
    )


def written_as(frame: Frame, node: ast.AST | None) -> tuple[Frame, ast.AST | None]:
    """Follow a name to the expression of its only assignment, or to the argument that was given for it."""
    definitions = frame.reaching.get(node, ()) if node else ()
    if len(definitions) != 1:
        return frame, node
    site = definitions[0].site
    parent = site.frame.module.syntax.parents.get(site.node)
    if isinstance(parent, ast.Assign) and parent.value is not node and site.node in parent.targets:
        return written_as(site.frame, parent.value)
    if isinstance(site.node, ast.arg) and site.frame.caller and site.node.arg in site.frame.arguments:
        return written_as(site.frame.caller, site.frame.arguments[site.node.arg].node)
    return frame, node


def number(frame: Frame, node: ast.AST | None) -> float | None:
    frame, node = written_as(frame, node)
    known = only(frame.values.get(node, ()), Const) if node else None
    value = node.value if isinstance(node, ast.Constant) else known.value if known else None
    if isinstance(value, (int, float)):
        return value
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        left, right = number(frame, node.left), number(frame, node.right)
        return _OPERATORS[type(node.op)](left, right) if left is not None and right else None
    if isinstance(node, ast.Call) and len(node.args) == 1 and called_name(node) in ("int", "len"):
        return (rows if called_name(node) == "len" else number)(frame, node.args[0])
    return None


def rows(frame: Frame, node: ast.AST | None) -> float | None:
    """The length of a range, of a written-out list, or of the first of several columns."""
    frame, node = written_as(frame, node)
    if isinstance(node, ast.List) and not any(isinstance(item, ast.Starred) for item in node.elts):
        return len(node.elts) or None
    if isinstance(node, (ast.Tuple, ast.Dict)):
        columns = node.elts if isinstance(node, ast.Tuple) else node.values
        return next(filter(None, (rows(frame, column) for column in columns)), None)
    if not isinstance(node, ast.Call) or not node.args:
        return None
    if called_name(node) in _KEEP_ROWS:
        return rows(frame, node.args[0])
    if called_name(node) not in _RANGES or len(node.args) > 2:
        return None
    start = number(frame, node.args[0]) if len(node.args) == 2 else 0
    stop = number(frame, node.args[-1])
    return None if start is None or stop is None else stop - start


def trips(loop: Loop) -> float | None:
    """The most times that a loop runs."""
    frame, node = loop
    if isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)):
        return rows(frame, node.generators[0].iter) if len(node.generators) == 1 else None
    return rows(frame, node.iter) if isinstance(node, (ast.For, ast.comprehension)) else None


def epoch_length(stage: Dataset) -> float | None:
    """How many of a stage's elements it takes to see all of its source once."""
    frame = stage.site.frame
    first = next(iter(stage.arguments.values()), Argument(())).node
    if stage.op == "range":
        return rows(frame, stage.site.node)
    if stage.op == "from_tensor_slices":
        return rows(frame, first)
    before = (
        epoch_length(stage.inputs[0])
        if stage.inputs and stage.inputs[0].site.time < stage.site.time
        else None
    )
    if before is None or stage.op in _KEEP_LENGTH:
        return before
    size = number(frame, stage.arguments["batch_size"].node if "batch_size" in stage.arguments else first)
    return before / size if size and stage.op in _BATCHES else None


def queue_length(chain: list[Queue | Dequeue]) -> float | None:
    """The same for the last of a chain of queue ops, which is listed first."""
    length: float | None = None
    for op in reversed(chain):
        frame, first = op.site.frame, next(iter(op.arguments.values()), Argument(())).node
        size = op.arguments.get("batch_size") or op.arguments.get("n")
        if op.name == "train.range_input_producer":
            length = number(frame, first)
        elif op.name == "train.slice_input_producer":
            frame, columns = written_as(frame, first)
            length = rows(frame, columns.elts[0]) if isinstance(columns, (ast.List, ast.Tuple)) else None
        elif op.name.endswith("input_producer"):
            length = rows(frame, first)
        elif op.name.startswith("read"):
            return None
        elif size:
            batch_size = number(frame, size.node)
            length = length / batch_size if length and batch_size else None
    return length
