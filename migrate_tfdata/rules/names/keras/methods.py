"""The methods of a model that tf-keras dropped, or that read their arguments in another way."""

import ast

from compat_shims.provided.keras_calls import BUNDLED, STANDALONE
from migrate_tfdata.analysis.scopes import end_position
from migrate_tfdata.edits.spans import Span, operand
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.arguments import argument, has_unknown_arguments
from migrate_tfdata.rules.names.assignments import resolved
from migrate_tfdata.rules.names.keras.usage import KerasUsage

HDF5_ENDINGS = (".h5", ".hdf5")
_RUNNING = ("evaluate", "evaluate_generator", "fit", "fit_generator", "predict", "predict_generator")


def rewrite_methods(usage: KerasUsage) -> None:
    _keep_hdf5(usage)
    if usage.package == STANDALONE:
        for node, text in usage.strings:
            if text in ("cosine", "cosine_proximity") and _is_loss(usage, node):
                usage.replace(node, usage.draft.literal("cosine_similarity"), "this is its name in tf-keras")
    if not usage.draft.needs_shim:
        _drop_ignored_arguments(usage)
        _replace_predictions(usage)
        if usage.package == BUNDLED and _has_uneven_batches(usage):
            _count_batches_alike(usage)


def ending_of(usage: KerasUsage, path: ast.expr) -> str | None:
    """The text that a path is sure to end in, if it is written there."""
    match resolved(usage.syntax, path):
        case ast.Constant(value=str(text)):
            return text
        case ast.BinOp(op=ast.Mod(), left=last) | ast.Call(func=ast.Attribute(attr="format", value=last)):
            return ending_of(usage, last)
        case ast.BinOp(right=last) | ast.JoinedStr(values=[*_, last]):
            return ending_of(usage, last)
        case ast.Call(func=ast.Attribute(attr="join"), args=[_, *_, last]):
            return ending_of(usage, last)
    return None


def _is_loss(usage: KerasUsage, node: ast.AST) -> bool:
    return any(argument(call, "loss", 1) is node for call, _, _ in usage.model_calls("compile"))


def _keep_hdf5(usage: KerasUsage) -> None:
    """The format was HDF5 whatever the file's name, apart from the weights of `tf.keras`."""
    saves = [(call, 0) for call, _, _ in usage.model_calls("save_weights") if usage.package == STANDALONE]
    if not usage.draft.needs_shim:
        saves += [(call, 0) for call, receiver, _ in usage.method_calls("save") if usage.is_model(receiver)]
        saves += [(call, 1) for _, call in usage.calls("models.save_model")]
    for call, place in saves:
        path = argument(call, "filepath", place)
        has_format = argument(call, "save_format", place + 3) or has_unknown_arguments(call)
        if path and not has_format and not (ending_of(usage, path) or "").endswith(HDF5_ENDINGS):
            arguments = usage.arguments(call, "tf-keras would choose the format by the file's name")
            arguments.add("save_format", usage.draft.literal("h5"))


def _drop_ignored_arguments(usage: KerasUsage) -> None:
    for call, _, _ in usage.model_calls(*_RUNNING, "train_on_batch"):
        workers, weights = argument(call, "workers"), argument(call, "class_weight")
        if workers and ast.unparse(workers) == "0":
            usage.arguments(call, "tf-keras refuses `workers=0`, and needs no such setting").remove(workers)
        if weights and _is_no_dict(usage, resolved(usage.syntax, weights)):
            reason = "Keras ignored class weights that are not in a dict, and tf-keras refuses them"
            usage.arguments(call, reason).remove(weights)


def _is_no_dict(usage: KerasUsage, node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return usage.foreign.get(node.func, "").endswith(("compute_class_weight", "numpy.array"))
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_text or isinstance(node, (ast.List, ast.ListComp, ast.Tuple))


def _has_uneven_batches(usage: KerasUsage) -> bool:
    """A last batch may be smaller, unless it is dropped or the data is repeated before it is batched."""
    repeats = [end_position(call.func) for call, _, _ in usage.method_calls("repeat") if not call.args]
    for call, _, name in usage.method_calls("batch", "padded_batch"):
        is_endless = any(place < end_position(call.func) for place in repeats)
        if not is_endless and not argument(call, "drop_remainder", 1 if name == "batch" else 3):
            return True
    return bool(usage.method_calls("flow", "flow_from_dataframe", "flow_from_directory"))


def _count_batches_alike(usage: KerasUsage) -> None:
    """Over a dataset or a generator, the logged loss was the plain mean of the batches' losses."""
    for call, receiver, name in usage.method_calls("evaluate", "evaluate_generator", "fit", "fit_generator"):
        has_arrays = "generator" not in name and argument(call, "y", 1) is not None
        if has_arrays or has_unknown_arguments(call) or len(call.args) > 3 or not usage.is_model(receiver):
            continue
        callback = f"{usage.draft.member('compat_shims.data.callbacks', 'MeanOverBatches')}()"
        arguments = usage.arguments(call, "tf-keras would weight each batch's loss by its size")
        text = usage.draft.text
        match argument(call, "callbacks"):
            case None:
                arguments.add("callbacks", f"[{callback}]")
            case ast.List(elts=[*_, last]):
                usage.draft.wrappers.append(text.edit(last, last, f", {callback}"))
            case ast.expr() as given:
                usage.draft.wrappers.append(text.edit(given, "[*(", *operand(given), f" or ()), {callback}]"))


def _replace_predictions(usage: KerasUsage) -> None:
    draft = usage.draft
    for call, receiver, _ in usage.model_calls("predict_classes"):
        spans = list(draft.text.arguments(call).values())
        if spans:
            opening = Span(draft.text.span(call).start, spans[0].start)
            draft.edits.append(
                draft.text.edit(opening, f"{draft.helper('predict_classes')}(", receiver, ", ")
            )
            draft.explain(call, Code.KERAS_2, "tf-keras has no `predict_classes`")
    # scikit-learn's models have this method too.
    has_others = any(name.startswith(("lightgbm", "sklearn", "xgboost")) for name in usage.foreign.values())
    for call, receiver, name in usage.model_calls("predict_proba"):
        if usage.is_model(receiver) or not has_others:
            end = draft.text.span(call.func).end
            draft.edits.append(draft.text.edit(Span(end - len(name), end), "predict"))
            arguments = usage.arguments(call, "`predict_proba` was another name for `predict`")
            if not argument(call, "verbose", 2) and not has_unknown_arguments(call):
                arguments.add("verbose", "0")
