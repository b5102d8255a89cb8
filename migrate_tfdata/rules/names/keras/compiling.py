"""`Model.compile`: the keys of metrics, optimizers by name, and the type of the targets."""

import ast
from collections.abc import Iterator

from compat_shims.provided import keras_calls
from compat_shims.provided.keras_calls import STANDALONE
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.arguments import argument
from migrate_tfdata.rules.names.assignments import bindings_of, resolved, text_of
from migrate_tfdata.rules.names.keras.usage import KerasUsage
from migrate_tfdata.symbols.keras import keras_name

# tf-keras logs a metric under the string that it is given. These were the keys.
_LOGGED_AS = {
    "accuracy": "acc",
    "crossentropy": "ce",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "mse": "mean_squared_error",
    "msle": "mean_squared_logarithmic_error",
}
# These functions have other names now, but their old names still work as strings.
_RENAMED_FUNCTIONS = {
    **dict.fromkeys(["KLD", "kld", "kullback_leibler_divergence"], "kullback_leibler_divergence"),
    "logcosh": "logcosh",
}
# By name, tf-keras gives its new optimizers, and only these take the same steps as the old ones.
_SAME_BY_NAME = ("Adam", "SGD")
_ONLY_OF_OLD_OPTIMIZERS = ("decay", "get_gradients", "get_updates", "_decayed_lr")


def rewrite_compiles(usage: KerasUsage) -> Iterator[RefusalError]:
    seen: set[ast.AST] = set()
    for call, _, _ in usage.model_calls("compile"):
        if optimizer := argument(call, "optimizer", 0):
            yield from _optimizer(usage, optimizer)
        if usage.draft.needs_shim:
            continue
        if any(not keyword.arg for keyword in call.keywords):
            yield usage.refusal(call, "tf-keras logs metrics under other names, and these are out of sight")
        losses, metrics = (
            _items(usage, argument(call, "loss", 1)),
            _items(usage, argument(call, "metrics", 2)),
        )
        for node in (one for one in metrics if one not in seen):
            yield from _metric(usage, call, node, losses)
        for node in (*losses, *metrics):
            yield from _own_function(usage, node, seen)
        seen.update(metrics)


def _items(usage: KerasUsage, node: ast.expr | None) -> list[ast.expr]:
    """The single losses or metrics in an argument."""
    value = node and resolved(usage.syntax, node)
    match value:
        case None | ast.Constant(value=None):
            return []
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
            return [item for part in parts for item in _items(usage, part)]
        case ast.BinOp(left=first, op=ast.Add(), right=second) | ast.IfExp(body=first, orelse=second):
            return _items(usage, first) + _items(usage, second)
    return [value]


def _metric(
    usage: KerasUsage, call: ast.Call, node: ast.expr, losses: list[ast.expr]
) -> Iterator[RefusalError]:
    text = text_of(usage.syntax, node)
    function = usage.names[node].last_name if node in usage.names else ""
    key = _LOGGED_AS.get(text.lower(), text) if text else _RENAMED_FUNCTIONS.get(function)
    if text and _reads_new_key(usage, text):
        return
    if key in ("acc", "ce") and _may_have_several_labels(usage, call, losses):
        if key == "ce" or len(losses) > 1 or not _is_binary(usage, losses[0]):
            yield usage.refusal(
                node, "tf-keras chooses this metric by the output's shape, and not by the loss"
            )
        reason = "with several outputs, tf-keras would take this for the categorical accuracy"
        usage.replace(
            node, f"{usage.spell('metrics.BinaryAccuracy')}(name={usage.draft.literal(key)})", reason
        )
    elif key and key != text:
        usage.replace(node, usage.draft.literal(key), "tf-keras would log this metric under another key")


def _reads_new_key(usage: KerasUsage, metric: str) -> bool:
    """Keras 2.3 already logged a metric as it was spelled, and so does a program that was run on it."""
    return any(text == f"val_{metric}" for _, text in usage.strings) and metric.lower() in _LOGGED_AS


def _is_binary(usage: KerasUsage, loss: ast.expr) -> bool:
    return any(node in ast.walk(loss) for node, _ in usage.mentions("binary_crossentropy"))


def _may_have_several_labels(usage: KerasUsage, call: ast.Call, losses: list[ast.expr]) -> bool:
    """With the binary loss, `accuracy` was the binary one however wide the output was."""
    is_hidden = any(isinstance(one, (ast.Name, ast.Attribute)) and one not in usage.names for one in losses)
    if not any(_is_binary(usage, one) for one in losses) and not (
        is_hidden and usage.mentions("binary_crossentropy")
    ):
        return False
    earlier = [one for _, one in usage.calls("layers.Conv", "layers.Dense") if position(one) < position(call)]
    width = earlier and (argument(earlier[-1], "units", 0) or argument(earlier[-1], "filters"))
    return not width or len(losses) > 1 or ast.unparse(resolved(usage.syntax, width)) != "1"


def _own_function(usage: KerasUsage, node: ast.expr, seen: set[ast.AST]) -> Iterator[RefusalError]:
    """The targets were cast to the output's type before a loss or a metric got them."""
    if isinstance(node, ast.Constant) or node in usage.names:
        return
    if isinstance(node, ast.Call) and node.func in usage.names:
        return
    match bindings_of(usage.syntax, node):
        case [ast.FunctionDef(args=ast.arguments(args=[targets, outputs, *_])) as function]:
            if _reads_a_layer(usage, function):
                yield usage.refusal(node, "this function reads a tensor of the model, which needs a graph")
            elif function not in seen and not _is_cast(usage, function, targets.arg):
                seen.add(function)
                yield from _cast_targets(usage, function, targets.arg, outputs.arg)
        case _:
            reason = "tf-keras treats losses and metrics otherwise, and this one is out of sight"
            yield usage.refusal(node, reason)


def _reads_a_layer(usage: KerasUsage, function: ast.FunctionDef) -> bool:
    inside = set(ast.walk(function))
    for name in (node for node in inside if isinstance(node, (ast.Name, ast.Attribute))):
        for binding in (one for one in bindings_of(usage.syntax, name) if one not in inside):
            statement = usage.syntax.statement_of(binding)
            made = ast.walk(statement.value) if isinstance(statement, ast.Assign) else ()
            if any(_gives_a_layers_tensor(usage, node) for node in made):
                return True
    return any(isinstance(node, ast.Attribute) and node.attr in ("input", "output") for node in inside)


def _gives_a_layers_tensor(usage: KerasUsage, node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr in ("input", "inputs", "output", "outputs")
    if not isinstance(node, ast.Call):
        return False
    is_layer_call = isinstance(resolved(usage.syntax, node.func), ast.Call)
    return is_layer_call or usage.name_of(node.func).startswith(("Input", "backend.", "layers."))


def _is_cast(usage: KerasUsage, function: ast.FunctionDef, targets: str) -> bool:
    """Whether the function only casts the targets, or hands them to Keras's own losses."""
    for node in (one for one in ast.walk(function) if isinstance(one, ast.Name) and one.id == targets):
        outer = usage.syntax.parents[node]
        if isinstance(node.ctx, ast.Store):
            continue
        called = ast.unparse(outer.func).rpartition(".")[2] if isinstance(outer, ast.Call) else ""
        is_of_keras = isinstance(outer, ast.Call) and usage.name_of(outer.func).startswith(
            ("losses.", "metrics.")
        )
        if not is_of_keras and not called.startswith(("argmax", "cast", "shape", "to_")):
            return False
    return True


def _cast_targets(
    usage: KerasUsage, function: ast.FunctionDef, targets: str, outputs: str
) -> Iterator[RefusalError]:
    draft = usage.draft
    body = function.body[1:] if ast.get_docstring(function) is not None else function.body
    if not body or not draft.text.starts_its_line(body[0]):
        yield usage.refusal(function, "tf-keras no longer casts the targets that this function gets")
        return
    draft.explain(function, Code.KERAS_2, "tf-keras no longer casts the targets to the type of the outputs")
    cast = f"{targets} = {draft.tf}.cast({targets}, {outputs}.dtype)"
    draft.restructuring.insert(body[0], cast)


def _optimizer(usage: KerasUsage, node: ast.expr) -> Iterator[RefusalError]:
    on_shim, is_standalone = usage.draft.needs_shim, usage.package == STANDALONE
    text = text_of(usage.syntax, node)
    if text is None:
        if _is_a_setting(resolved(usage.syntax, node)) and is_standalone:
            reason = (
                "by name, tf-keras gives `adadelta`, `adagrad`, `adamax` and `nadam` other learning rates; "
                "make the optimizer with 1.0, 0.01, 0.002 or 0.002"
            )
            yield usage.refusal(node, reason, Code.DATA_WOULD_DIFFER)
        elif _is_a_setting(resolved(usage.syntax, node)) and not on_shim:
            yield usage.refusal(
                node, "by name, tf-keras gives its new optimizers, and this name is out of sight"
            )
        return
    name = keras_name(f"keras.optimizers.{text.lower()}", on_shim=True) or ""
    change = keras_calls.changes(usage.package, on_shim).get(name)
    defaults = dict(keras_calls.old_defaults(change)) if change else {}
    if name == "optimizers.Adagrad" and not on_shim:
        defaults["initial_accumulator_value"] = 0.0
    is_read = not usage.syntax.mentioned_names.isdisjoint(_ONLY_OF_OLD_OPTIMIZERS)
    is_same = on_shim or (name.endswith(_SAME_BY_NAME) and not is_read)
    if name.rpartition(".")[2][:1].isupper() and (defaults or not is_same):
        listed = ", ".join(f"{keyword}={value}" for keyword, value in defaults.items())
        target = usage.spell(keras_name(f"keras.{name}", on_shim) or name)
        usage.replace(node, f"{target}({listed})", "by name, tf-keras gives another optimizer")


def _is_a_setting(node: ast.expr) -> bool:
    """Such as `args.optimizer` or `config["optimizer"]`."""
    is_own = isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
    is_lookup = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
    return is_lookup or (isinstance(node, ast.Attribute) and not is_own and "model" not in ast.unparse(node))
