"""Keras models get datasets, where they got an iterator's tensors."""

import ast

from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import KerasCall


def write_keras_call(datasets: Datasets, call: KerasCall) -> None:
    printer = datasets.printer
    for node, pack in call.arguments.items():
        printer.replace(node, datasets.packed(pack))
    _drop_arguments(printer, call.node, call.dropped)
    if call.data:
        tensor, *targets = call.wired
        _unwire_input(printer, tensor)
        for keyword in targets:
            _drop_arguments(printer, printer.facts.parent(keyword), [keyword.value])
        _add_first_argument(printer, call.node, datasets.packed(call.data))


def _unwire_input(printer: Printer, tensor: ast.keyword) -> None:
    """`Input(tensor=x)` becomes `Input(shape=x.shape[1:], dtype=x.dtype)`, where `x` is now a spec."""
    call, spec = printer.facts.parent(tensor), printer.code(tensor.value)
    assert isinstance(call, ast.Call)
    has_shape = call.args or any(keyword.arg in ("shape", "batch_shape") for keyword in call.keywords)
    shape = "" if has_shape else f"shape={spec}.shape[1:], "
    printer.replace(tensor, f"{shape}dtype={spec}.dtype")
    printer.explain(call, Code.DATASET_ARGUMENT, "the model gets its input from the dataset now")


def _add_first_argument(printer: Printer, call: ast.Call, code: str) -> None:
    text = printer.draft(call).text
    opening = text.text.index("(", text.span(call.func).end)
    printer.replace(call, f"({code}, " if call.keywords else f"({code}", place=Span(opening, opening + 1))


def _drop_arguments(printer: Printer, call: ast.AST, values: list[ast.AST]) -> None:
    assert isinstance(call, ast.Call)
    draft = printer.draft(call)
    draft.edits += draft.text.removing_nodes(draft.text.argument_values(call), values)
    printer.explain(call, Code.DATASET_ARGUMENT, "this works with the dataset itself now")
