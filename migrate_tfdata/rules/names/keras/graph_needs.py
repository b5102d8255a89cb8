"""What tf-keras does as TensorFlow 1.15's Keras did only in graph mode. Such a program runs on the shim."""

import ast
from collections.abc import Callable, Iterator

from compat_shims.provided.keras_calls import BUNDLED
from migrate_tfdata.analysis.keras import model_sources
from migrate_tfdata.analysis.scopes import FUNCTIONS, position
from migrate_tfdata.analysis.values import is_take, sources_of
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.rules.names.arguments import argument
from migrate_tfdata.rules.names.assignments import resolved
from migrate_tfdata.rules.names.keras.methods import HDF5_ENDINGS, ending_of
from migrate_tfdata.rules.names.keras.usage import KerasUsage

Need = tuple[ast.AST, str]
_TRAINING = ("fit", "fit_generator", "train_on_batch")
_RUNNING = (*_TRAINING, "evaluate", "evaluate_generator", "test_on_batch")
_BATCH_HOOKS = (
    "on_batch_begin",
    "on_batch_end",
    "on_test_batch_end",
    "on_train_batch_begin",
    "on_train_batch_end",
)
_LOST_PARAMS = ("batch_size", "do_validation", "metrics", "samples")
_RECURRENT = ("layers.ConvLSTM", "layers.GRU", "layers.LSTM", "layers.RNN", "layers.SimpleRNN")


def needs_for_a_graph(usage: KerasUsage) -> Iterator[RefusalError]:
    """A model is often built in one module and trained in another, so imported modules count too."""
    program = [*(KerasUsage(Draft(one), usage.package) for one in model_sources(usage.draft.module)), usage]
    for find in _FINDERS:
        for node, reason in find(usage, program):
            yield usage.refusal(node, reason)


def _seeds(usage: KerasUsage, program: list[KerasUsage]) -> Iterator[Need]:
    for used, call in usage.calls("initializers.", "layers."):
        seed = argument(call, "seed", 0 if used.last_name.startswith(("glorot", "he_", "lecun")) else None)
        if used.last_name.startswith(("Random", "Truncated")):
            seed = argument(call, "seed", 2)
        if seed and ast.unparse(seed) != "None":
            yield call, "eager Keras draws other numbers from this seed"
    if usage.package == BUNDLED and any("numpy.random.seed" in one.foreign.values() for one in program):
        for call, _, _ in usage.model_calls("fit"):
            shuffle = argument(call, "shuffle", 8)
            is_shuffled = shuffle is None or ast.unparse(shuffle) != "False"
            if is_shuffled and argument(call, "y", 1) and not argument(call, "steps_per_epoch"):
                yield call, "NumPy's seed decided how `fit` shuffles, and no longer does in eager Keras"


def _callbacks(usage: KerasUsage, _: list[KerasUsage]) -> Iterator[Need]:
    hooks: list[ast.AST] = [
        node
        for node in usage.syntax.scopes.by_node
        if isinstance(node, FUNCTIONS) and node.name in _BATCH_HOOKS
    ]
    for _used, call in usage.calls("callbacks.LambdaCallback"):
        hooks += [keyword.value for keyword in call.keywords if keyword.arg in _BATCH_HOOKS]
    for hook in hooks:
        if not isinstance(hook, (*FUNCTIONS, ast.Lambda)) or _reads_its_last_parameter(hook):
            yield hook, "a batch's logs held its own loss and size, and hold running means in eager Keras"
    for node, text in usage.strings:
        outer = usage.syntax.parents[node]
        if (
            text in _LOST_PARAMS
            and ast.unparse(outer).startswith("self.params")
            and usage.mentions("callback")
        ):
            yield node, f"eager Keras does not tell a callback `{text}`"
    for _used, call in usage.calls("callbacks.ModelCheckpoint"):
        path = argument(call, "filepath", 0)
        ending = path and ending_of(usage, path)
        if ending and not ending.endswith(HDF5_ENDINGS) and not argument(call, "save_weights_only", 4):
            yield call, "this checkpoint was an HDF5 file, and eager Keras would write another format"


def _reads_its_last_parameter(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> bool:
    logs = {parameter.arg for parameter in function.args.args[-1:]}
    return any(isinstance(node, ast.Name) and node.id in logs for node in ast.walk(function))


def _attributes(usage: KerasUsage, _: list[KerasUsage]) -> Iterator[Need]:
    first_run = min((position(call) for call, _, _ in usage.model_calls(*_RUNNING)), default=None)
    for node in usage.syntax.scopes.attributes:
        if node.attr == "metrics_names" and (first_run is None or position(node) < first_run):
            yield node, "`metrics_names` is empty in eager Keras until the model has run"
        elif node.attr in (
            "get_losses_for",
            "get_updates_for",
            "sample_weights",
            "total_loss",
        ) and usage.is_model(node.value):
            yield node, f"only a model in a graph has `{node.attr}`"
        elif node.attr in ("graph", "op") and _is_of_a_layer(usage, node.value):
            yield node, f"it reads `.{node.attr}` of a tensor, which only tensors in a graph have"
    for call, receiver, _name in usage.method_calls("apply"):
        if _is_of_a_layer(usage, receiver):
            yield call, "the layers of tf-keras have no `apply`"


def _is_of_a_layer(usage: KerasUsage, node: ast.expr) -> bool:
    """A layer, or a tensor that goes into one or comes out of one."""
    match resolved(usage.syntax, node):
        case ast.Attribute(attr="input" | "inputs" | "layers" | "output" | "outputs"):
            return True
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return usage.name_of(inner).startswith(("Input", "layers.")) or _is_of_a_layer(usage, inner)
    return False


def _compiles(usage: KerasUsage, program: list[KerasUsage]) -> Iterator[Need]:
    for call, _, _ in usage.model_calls("compile"):
        targets = argument(call, "target_tensors")
        # An iterator's tensors become part of the model's dataset.
        if targets and not any(map(is_take, sources_of(usage.draft.values.get(targets, ())))):
            yield call, "`target_tensors` needs a graph"
        if argument(call, "weighted_metrics"):
            yield call, "eager Keras logs weighted metrics under other keys"
        if usage.package == BUNDLED and any(map(output_may_be_masked, program)):
            yield call, "the mean of a loss counted the masked steps, and does not in eager Keras"


def output_may_be_masked(usage: KerasUsage) -> bool:
    """A recurrent layer that returns only its last step ends the mask, and so does pooling."""
    masks = [call for _, call in usage.calls("layers.Masking")]
    masks += [call for _, call in usage.calls("layers.Embedding") if argument(call, "mask_zero")]
    readers = usage.calls(*_RECURRENT, "layers.GlobalAv")
    return bool(masks) and (not readers or argument(readers[-1][1], "return_sequences") is not None)


def _logits(usage: KerasUsage, program: list[KerasUsage]) -> Iterator[Need]:
    """tf-keras gives a crossentropy the logits of the last activation, also where that is the wrong one."""
    expected = {
        "binary_crossentropy": "sigmoid",
        "categorical_crossentropy": "softmax",
        "sparse_categorical_crossentropy": "softmax",
    }
    for node, loss in usage.mentions(*expected):
        last = _last_activation(usage, node) or next(filter(None, map(_last_activation, program)), None)
        outer = usage.syntax.parents[node]
        takes_logits = isinstance(outer, ast.Call) and argument(outer, "from_logits") is not None
        if last and last != expected[loss] and not takes_logits:
            yield node, f"eager Keras would give `{loss}` the logits of a {last}"


def _last_activation(usage: KerasUsage, before: ast.AST | None = None) -> str | None:
    found = [
        word
        for node, word in usage.mentions("sigmoid", "softmax")
        if before is None or position(node) < position(before)
        if not _is_recurrent_activation(usage, node)
    ]
    return found[-1] if found else None


def _is_recurrent_activation(usage: KerasUsage, node: ast.AST) -> bool:
    outer = usage.syntax.parents[node]
    return isinstance(outer, ast.keyword) and outer.arg in ("inner_activation", "recurrent_activation")


def _frozen_normalization(usage: KerasUsage, program: list[KerasUsage]) -> Iterator[Need]:
    trains = usage.model_calls(*_TRAINING)
    if trains and any(map(_freezes, program)) and any(map(_normalizes, program)):
        reason = (
            "a frozen `BatchNormalization` trained on each batch's statistics, and does not in eager Keras"
        )
        yield trains[0].call, reason


def _freezes(usage: KerasUsage) -> bool:
    is_set = any(
        one.attr == "trainable" and isinstance(one.ctx, ast.Store) for one in usage.syntax.scopes.attributes
    )
    return is_set or any(argument(call, "trainable") for _, call in usage.calls("layers.BatchNormalization"))


def _normalizes(usage: KerasUsage) -> bool:
    calls = usage.calls("applications.", "layers.BatchNormalization", "models.load_model")
    return any(
        used.last_name not in ("VGG16", "VGG19", "decode_predictions", "preprocess_input")
        for used, _ in calls
    )


_FINDERS: list[Callable[[KerasUsage, list[KerasUsage]], Iterator[Need]]] = [
    _seeds,
    _callbacks,
    _attributes,
    _compiles,
    _logits,
    _frozen_normalization,
]
