"""`window` over tuples or dicts gives tuples or dicts of datasets, and ragged rows cannot be padded."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import Container, Dataset, Form, Tensor, atoms, leaves, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.findings import Code

_CODE = Code.WINDOW_OF_STRUCTURES


def window_of_structures(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    for stage, site in {
        stage.site.node: (stage, site) for stage, site in trace.misused_windows.items()
    }.values():
        if stage.site.frame.module not in drafts or site.frame.module not in drafts:
            continue
        draft, node = drafts[stage.site.frame.module], stage.site.node
        message = "each window is a tuple or a dict of datasets, and is used as one dataset"
        if stage in trace.unpacked_windows:
            drafts[site.frame.module].report(
                site.node, _CODE, f"{message}; join it with `tf.data.Dataset.zip`"
            )
        elif draft.fixes(node, _CODE, message):
            zipped = f"{draft.tf}.data.Dataset.zip"
            function = f"lambda *parts: {zipped}(parts)" if _is_spread(stage) else zipped
            draft.wrappers.append(draft.text.edit(node, node, f".map({function})"))
    for stage in {stage.site.node: stage for stage in trace.datasets if stage.op == "padded_batch"}.values():
        call = stage.site.node
        if (
            stage.site.frame.module in drafts
            and isinstance(call, ast.Call)
            and isinstance(call.func, ast.Attribute)
        ):
            draft = drafts[stage.site.frame.module]
            message = "the rows of a ragged tensor can be padded only once a `map` has made them dense"
            if (source := _ragged_source(stage)) and draft.fixes(call, _CODE, message):
                function = "lambda *parts: parts" if _is_spread(source) else "lambda row: row"
                draft.wrappers.append(draft.text.edit(call.func.value, call.func.value, f".map({function})"))


def _is_spread(stage: Dataset) -> bool:
    element = only(stage.element, Container)
    return element is not None and element.kind == "tuple" and element.cls is None


def _ragged_source(padded: Dataset) -> Dataset | None:
    stages = padded.upstream()[1:]
    if any(stage.op in ("map", "flat_map", "interleave") for stage in stages):
        return None
    for stage in (stage for stage in stages if stage.op == "from_tensor_slices"):
        given = (atom for argument in stage.arguments.values() for atom in leaves(argument.value))
        if any(tensor.form is Form.RAGGED for tensor in atoms(given, Tensor)):
            return stage
    return None
