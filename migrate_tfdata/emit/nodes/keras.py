"""Keras models get datasets, where they got an iterator's tensors."""

import ast

from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import KerasCall


def write_keras_call(datasets: Datasets, call: KerasCall) -> None:
    printer = datasets.printer
    printer.explain(call.node, Code.DATASET_ARGUMENT, "this works with the dataset itself now")
    for node, pack in call.arguments.items():
        printer.replace(node, datasets.packed(pack))
    _drop_arguments(datasets, call.node, call.dropped)
    if call.data:
        tensor, *targets = call.wired
        text, maker = printer.draft(call.node).text, printer.facts.parent(tensor)
        assert isinstance(maker, ast.Call)
        has_shape = maker.args or {"shape", "batch_shape"}.intersection(one.arg for one in maker.keywords)
        spec = printer.code(tensor.value)
        printer.replace(
            tensor, f"dtype={spec}.dtype" if has_shape else f"shape={spec}.shape[1:], dtype={spec}.dtype"
        )
        printer.explain(maker, Code.DATASET_ARGUMENT, "the model gets its input from the dataset now")
        for keyword in targets:
            _drop_arguments(datasets, printer.facts.parent(keyword), [keyword.value])
        opening = text.text.index("(", text.span(call.node.func).end)
        printer.replace(
            call.node,
            f"({datasets.packed(call.data)}{', ' if call.node.keywords else ''}",
            place=Span(opening, opening + 1),
        )


def _drop_arguments(datasets: Datasets, call: ast.AST, values: list[ast.AST]) -> None:
    assert isinstance(call, ast.Call)
    draft = datasets.printer.draft(call)
    spans = draft.text.arguments(call)
    dropped = [
        span
        for node, span in spans.items()
        if (node.value if isinstance(node, ast.keyword) else node) in values
    ]
    draft.edits += draft.text.removing(list(spans.values()), dropped)
    datasets.printer.explain(call, Code.DATASET_ARGUMENT, "this works with the dataset itself now")
