"""The queues of file names, numbers and rows. By default they shuffle, and they never end."""

import ast

from migrate_tfdata.analysis.interpreter.containers import exact_items
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Tensor, atoms
from migrate_tfdata.edits.spans import Part, operand
from migrate_tfdata.rules.queues.calls import UNKNOWN_VALUE, Call, as_tensor

_CONVERSIONS = (".array", ".cast", ".constant", ".convert_to_tensor")
_ITEMS = {
    "train.input_producer": ("input_tensor", "items"),
    "train.string_input_producer": ("string_tensor", "filenames"),
}


def produced(call: Call, name: str) -> list[Part]:
    tf, shuffles = call.draft.tf, call.literal("shuffle", True)
    if name == "train.slice_input_producer":
        return _rows(call)
    if name == "train.range_input_producer":
        limit = call.variable("limit", "limit")
        is_tensor = atoms(call.arguments["limit"].value, Tensor)
        return _epochs(
            call, [f"{tf}.range({limit})"], f"{tf}.cast({limit}, {tf}.int64)" if is_tensor else limit
        )
    parameter, stem = _ITEMS[name]
    node = call.node(parameter)
    if isinstance(node, ast.List) and not any(isinstance(item, ast.Starred) for item in node.elts):
        return _epochs(call, [node], str(len(node.elts)))
    items = call.variable(parameter, stem) if shuffles else node
    tensor = as_tensor(call.draft, call.arguments[parameter].value, items)
    return _epochs(call, tensor, _length(call, str(items), node))


def _length(call: Call, code: str, node: ast.expr | None) -> str:
    value = call.draft.values.get(node, ()) if node else ()
    is_plain = value and not atoms(value, Tensor) and all(getattr(atom, "origin", "list") for atom in value)
    return f"len({code})" if is_plain else f"{call.draft.tf}.shape({code}, out_type={call.draft.tf}.int64)[0]"


def _rows(call: Call) -> list[Part]:
    tf, node = call.draft.tf, call.node("tensor_list")
    values = exact_items(call.arguments["tensor_list"].value)
    if values is None:
        raise call.refusal("the number of tensors that it slices is known only at run time")
    given: list[Part]
    if isinstance(node, (ast.List, ast.Tuple)) and _is_short(call, node):
        given, first, first_node = list(node.elts), call.draft.text[node.elts[0]], node.elts[0]
        values = [call.draft.values[item] for item in node.elts]
    else:
        name = call.variable("tensor_list", "columns")
        given, first, first_node = [f"{name}[{index}]" for index in range(len(values))], f"{name}[0]", None
    size = _length(call, first, first_node)
    if not _is_seeded(call):
        tensors = [as_tensor(call.draft, value, column) for value, column in zip(values, given, strict=True)]
        # The first column gave the number of rows, and the others could be longer.
        for index, tensor in enumerate(tensors[1:], 1):
            if not _are_equally_long(call, node, index):
                column = tensor[0]
                tensor[:] = [
                    *(operand(column) if isinstance(column, ast.expr) else tensor),
                    f"[:len({first})]",
                ]
        return [
            f"{tf}.data.Dataset.from_tensor_slices(",
            *_tuple_of(tensors),
            ")",
            *_shuffle(call, size),
            *_repeat(call),
        ]
    columns = _tuple_of([[column] for column in given])
    gather = [f".map(lambda row: tuple({tf}.gather(column, row) for column in ", *columns, "))"]
    return [*_epochs(call, [f"{tf}.range({size})"], size), *gather]


def _is_short(call: Call, columns: ast.List | ast.Tuple) -> bool:
    """Whether the first column can be written again, to ask for its length."""
    if not columns.elts or any(isinstance(column, ast.Starred) for column in columns.elts):
        return False
    first = columns.elts[0]
    return (
        not any(isinstance(part, ast.Call) for part in ast.walk(first)) and len(call.draft.text[first]) < 40
    )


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
        return (
            _written_length(frame, column.args[0])
            if len(column.args) < 3 and "shape" not in ast.unparse(column)
            else None
        )
    definitions = frame.reaching.get(column, ())
    if len(definitions) != 1:
        return None
    home, target = definitions[0].site[:2]
    statement = home.module.syntax.parents[target]
    return _written_length(home, statement.value) if isinstance(statement, ast.Assign) else None


def _tuple_of(items: list[list[Part]]) -> list[Part]:
    listed = [part for item in items for part in (", ", *item)][1:]
    return ["(", *listed, ",)" if len(items) == 1 else ")"]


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
    shuffle = (
        f".map(lambda epoch: {call.draft.tf}.random.shuffle(epoch, seed={call.variable('seed', 'seed')}))"
    )
    return [f"{dataset}.from_tensors(", *items, ")", *_repeat(call), shuffle, ".unbatch()"]


def _shuffle(call: Call, size: str) -> list[Part]:
    shuffles = call.literal("shuffle", True)
    if not shuffles or size == "1":
        return []
    return [
        f".shuffle({size}",
        *([" if ", *call.operand("shuffle"), " else 1"] if shuffles is UNKNOWN_VALUE else []),
        ")",
    ]


def _repeat(call: Call) -> list[Part]:
    epochs = call.literal("num_epochs")
    return (
        [] if epochs == 1 else [".repeat()"] if epochs is None else [".repeat(", call.node("num_epochs"), ")"]
    )
