"""`experimental.save` and `load`, a spec that forgets the batch axis, and saving twice to one place."""

import ast
from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.tensorflow.datasets import BATCHES, KEEPS_ELEMENTS
from migrate_tfdata.analysis.trace import Storage, Trace
from migrate_tfdata.analysis.values import NONE, TEXT, UNKNOWN, Const, Container, Dataset, atoms, leaves, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.findings import Code


def save_and_load(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    calls = [call for call in trace.storage if "path" in call.arguments]
    saves = [call for call in calls if call.name.endswith("save")]
    for call in {call.site.node: call for call in calls if call.site.frame.module in drafts}.values():
        draft = drafts[call.site.frame.module]
        earlier = [save for save in saves if _same_path(save, call) and save.site.time < call.site.time]
        if call in saves:
            _save(draft, call, is_repeated=_is_overwritten(call, earlier))
        else:
            _load(draft, trace, call, [save for save in saves if _same_path(save, call)])


def _same_path(first: Storage, second: Storage) -> bool:
    one, other = (call.arguments["path"] for call in (first, second))
    if one.value not in (TEXT, UNKNOWN):
        return len(one.value) == 1 and one.value == other.value
    definitions = [
        call.site.frame.reaching.get(call.arguments["path"].node or call.site.node)
        for call in (first, second)
    ]
    return bool(definitions[0]) and definitions[0] == definitions[1]


def _is_overwritten(save: Storage, earlier: list[Storage]) -> bool:
    if "rmtree" in save.site.frame.module.syntax.mentioned_names:
        return False
    frame, is_fixed = save.site.frame, only(save.arguments["path"].value, Const) is not None
    around = list(frame.module.syntax.ancestors(save.site.node))
    statement = frame.module.syntax.statement_of(save.site.node)
    is_conditional = any(
        isinstance(node, (ast.If, ast.Try))
        and "__main__" not in ast.unparse(getattr(node, "test", statement))
        for node in around
    )
    in_loop = any(isinstance(loop, (ast.For, ast.While)) for _, loop in save.site.loops)
    return not is_conditional and (bool(earlier) or (is_fixed and in_loop))


def _save(draft: Draft, call: Storage, is_repeated: bool) -> None:
    node, dataset = call.site.node, call.arguments.get("dataset")
    assert isinstance(node, ast.Call)
    if is_repeated:
        message = (
            "this saves over a dataset, whose old files stay beside the new ones; use a new or emptied folder"
        )
        draft.report(node, Code.SAVE_AND_LOAD, message)
    if (
        "experimental" in call.name
        and dataset
        and dataset.node
        and draft.fixes(node, Code.SAVE_AND_LOAD, "`experimental.save` is deprecated")
    ):
        spans = draft.text.arguments(node)
        holder = next(item for item in spans if dataset.node in (item, getattr(item, "value", None)))
        owner = enclosed(draft.text.render(draft.edits, dataset.node))
        draft.edits.append(draft.text.edit(node.func, f"{owner}.save"))
        draft.edits += draft.text.removing(list(spans.values()), [spans[holder]])


def _load(draft: Draft, trace: Trace, call: Storage, saves: list[Storage]) -> None:
    node, spec = call.site.node, call.arguments.get("element_spec")
    assert isinstance(node, ast.Call)
    is_old = "experimental" in call.name
    if is_old and draft.fixes(node, Code.SAVE_AND_LOAD, "`experimental.load` is deprecated"):
        draft.edits.append(draft.text.edit(node.func, f"{draft.tf}.data.Dataset.load"))
    if not (spec and spec.node and saves) or spec.value == NONE:
        return
    is_wrong = all(_forgets_batch_axis(trace, call, save) for save in saves)
    message = "this spec forgets the batch axis, and the right one is stored with the data"
    if (is_wrong or is_old) and draft.fixes(
        node, Code.SAVE_AND_LOAD, message if is_wrong else "the spec is stored with the data"
    ):
        spans = draft.text.arguments(node)
        if spec.node in node.args[:-1]:
            draft.edits.append(draft.text.edit(spec.node, "None"))
        else:
            holder = next(item for item in spans if spec.node in (item, getattr(item, "value", None)))
            draft.edits += draft.text.removing(list(spans.values()), [spans[holder]])


def _forgets_batch_axis(trace: Trace, load: Storage, save: Storage) -> bool:
    stage = only(save.arguments["dataset"].value, Dataset) if "dataset" in save.arguments else None
    while stage and stage.op in KEEPS_ELEMENTS and len(stage.inputs) == 1:
        stage = stage.inputs[0]
    if stage is None or stage.op not in BATCHES:
        return False
    size = next(iter(stage.arguments.values())).value
    shapes = (
        only(trace.spec_shapes.get(spec, ()), Container)
        for spec in leaves(load.arguments["element_spec"].value)
    )
    for shape in (shape for shape in shapes if shape and not shape.rest):
        first = shape.items.get(Const(0))
        if first is None or (first not in (NONE, size) and len(atoms(first + size, Const)) == 2):
            return True
    return False
