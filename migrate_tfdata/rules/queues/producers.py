"""The queues of file names, numbers and rows. By default they shuffle, and they never end."""

import ast
from typing import NamedTuple

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Opaque, Tensor, Value, atoms, exact_items
from migrate_tfdata.edits.spans import Part, operand
from migrate_tfdata.rules.queues.calls import UNKNOWN_VALUE, Call, as_tensor, tuple_of

_CONVERSIONS = (".array", ".cast", ".constant", ".convert_to_tensor")
_ITEMS = {
    "train.input_producer": ("input_tensor", "items"),
    "train.string_input_producer": ("string_tensor", "filenames"),
}


class _Column(NamedTuple):
    """One of the tensors that `slice_input_producer` takes its rows from."""

    code: ast.expr | str
    value: Value


def produced(call: Call, name: str) -> list[Part]:
    tf, shuffles = call.draft.tf, call.literal("shuffle", True)
    if name == "train.slice_input_producer":
        return _rows(call)
    if name == "train.range_input_producer":
        limit = call.variable("limit", "limit")
        is_tensor = atoms(call.arguments["limit"].value, Tensor)
        size = f"{tf}.cast({limit}, {tf}.int64)" if is_tensor else limit
        return _epochs(call, [f"{tf}.range({limit})"], size)
    parameter, stem = _ITEMS[name]
    node = call.node(parameter)
    if isinstance(node, ast.List) and not any(isinstance(item, ast.Starred) for item in node.elts):
        return _epochs(call, [node], str(len(node.elts)))
    items = call.variable(parameter, stem) if shuffles else node
    tensor = as_tensor(call.draft, call.arguments[parameter].value, items)
    return _epochs(call, tensor, _length(call, str(items), call.draft.values.get(node, ())))


def _length(call: Call, code: str, value: Value) -> str:
    may_be_tensor = not value or atoms(value, Tensor) or any(not one.origin for one in atoms(value, Opaque))
    if not may_be_tensor:
        return f"{call.draft.builtin('len')}({code})"
    tf = call.draft.tf
    return f"{tf}.shape({code}, out_type={tf}.int64)[0]"


def _rows(call: Call) -> list[Part]:
    tf, columns = call.draft.tf, _columns(call)
    first, value = columns[0]
    first, value = (first, ()) if isinstance(first, str) else (call.draft.text[first], value)
    size = _length(call, first, value)
    if _is_seeded(call):
        listed = tuple_of([[column.code] for column in columns])
        as_tuple = call.draft.builtin("tuple")
        gather = [f".map(lambda row: {as_tuple}({tf}.gather(column, row) for column in ", *listed, "))"]
        return [*_epochs(call, [f"{tf}.range({size})"], size), *gather]
    tensors = [as_tensor(call.draft, column.value, column.code) for column in columns]
    # The first column gave the number of rows, and the others could be longer.
    for index, tensor in enumerate(tensors[1:], 1):
        if not _are_equally_long(call, call.node("tensor_list"), index):
            whole = operand(tensor[0]) if isinstance(tensor[0], ast.expr) else tensor
            tensors[index] = [*whole, f"[:{call.draft.builtin('len')}({first})]"]
    return _epochs(call, tuple_of(tensors), size)


def _columns(call: Call) -> list[_Column]:
    """If the length of the first one is needed, it is in a form that can be written again."""
    node = call.node("tensor_list")
    values = exact_items(call.arguments["tensor_list"].value)
    if values is None:
        raise call.refusal("the number of tensors that it slices is known only at run time")
    items = node.elts if isinstance(node, (ast.List, ast.Tuple)) else []
    if items and not any(isinstance(item, ast.Starred) for item in items):
        are_even = all(_are_equally_long(call, node, index) for index in range(1, len(items)))
        if call.can_be_repeated(items[0]) or (are_even and call.literal("shuffle", True) is False):
            return [_Column(item, call.draft.values[item]) for item in items]
    name = call.variable("tensor_list", "columns")
    return [_Column(f"{name}[{index}]", value) for index, value in enumerate(values)]


def _are_equally_long(call: Call, node: ast.expr, index: int) -> bool:
    """Both are written out, or one `zip(*rows)` made both."""
    frame = call.site.frame
    columns = [node.elts[0], node.elts[index]] if isinstance(node, (ast.List, ast.Tuple)) else []
    lengths = {_written_length(frame, column) for column in columns}
    if len(lengths) == 1 and None not in lengths:
        return True
    sites = [found.site for column in columns for found in frame.reaching.get(column, ())]
    statements = {site.frame.module.syntax.statement_of(site.node) for site in sites}
    is_one_statement = len(sites) == 2 and len(statements) == 1
    return is_one_statement and "= zip(*" in ast.unparse(statements.pop())


def _written_length(frame: Frame, column: ast.expr) -> int | None:
    """That of a list which is written out, or of the tensor or the array that is made of one."""
    items = exact_items(frame.values.get(column, ()))
    if items is not None:
        return len(items)
    if isinstance(column, ast.Call) and column.args and ast.unparse(column.func).endswith(_CONVERSIONS):
        may_reshape = len(column.args) > 2 or "shape" in ast.unparse(column)
        return None if may_reshape else _written_length(frame, column.args[0])
    definitions = frame.reaching.get(column, ())
    if len(definitions) != 1:
        return None
    home, target = definitions[0].site[:2]
    statement = home.module.syntax.parents[target]
    return _written_length(home, statement.value) if isinstance(statement, ast.Assign) else None


def _is_seeded(call: Call) -> bool:
    if call.literal("shuffle", True) is False or "seed" not in call.arguments or call.is_always("seed", None):
        return False
    if call.literal("shuffle", True) is UNKNOWN_VALUE:
        raise call.refusal("it has a seed, and whether it shuffles is known only at run time")
    return True


def _epochs(call: Call, items: list[Part], size: str) -> list[Part]:
    dataset = f"{call.draft.tf}.data.Dataset"
    if not _is_seeded(call):
        return [f"{dataset}.from_tensor_slices(", *items, ")", *_shuffle(call, size), *_repeat(call)]
    # The queue shuffled each epoch with this op, whose order `Dataset.shuffle` does not have.
    seed = call.variable("seed", "seed")
    shuffle = f".map(lambda epoch: {call.draft.tf}.random.shuffle(epoch, seed={seed}))"
    return [f"{dataset}.from_tensors(", *items, ")", *_repeat(call), shuffle, ".unbatch()"]


def _shuffle(call: Call, size: str) -> list[Part]:
    shuffles = call.literal("shuffle", True)
    if not shuffles or size == "1":
        return []
    if shuffles is UNKNOWN_VALUE:
        return [f".shuffle({size} if ", *call.operand("shuffle"), " else 1)"]
    return [f".shuffle({size})"]


def _repeat(call: Call) -> list[Part]:
    epochs = call.literal("num_epochs")
    if epochs == 1:
        return []
    return [".repeat()"] if epochs is None else [".repeat(", call.node("num_epochs"), ")"]
