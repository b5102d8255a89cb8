"""What neither tf-keras nor the shim does as it was done. Each needs a person."""

import ast
import re
from collections.abc import Iterator

from compat_shims.provided.keras_calls import BUNDLED
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.arguments import argument
from migrate_tfdata.rules.names.assignments import resolved, text_of
from migrate_tfdata.rules.names.keras.graph_needs import output_may_be_masked
from migrate_tfdata.rules.names.keras.usage import KerasUsage
from migrate_tfdata.rules.names.results import mentions_in_callers

Difference = tuple[ast.AST, str]
_LOST_ATTRIBUTES = {
    "_keras_shape": "use `keras.backend.int_shape`",
    "_uses_learning_phase": "delete it, since `training` is passed on",
    "model_from_yaml": "use `model_from_json`",
    "to_yaml": "use `to_json`",
}
_NUMBERED_NAME = re.compile(r"(?:val_)?([a-z0-9_]+?)_\d+(?:_[a-z_]+)?")
_TRAINS = frozenset(["fit", "fit_generator", "train_on_batch"])


def unmatched_behaviour(usage: KerasUsage) -> Iterator[RefusalError]:
    lost = [(node, node.attr) for node in usage.syntax.scopes.attributes if isinstance(node.ctx, ast.Load)]
    named = [(node, used.last_name) for node, used in usage.names.items() if isinstance(node, ast.Name)]
    for node, name in (*lost, *named):
        if name in _LOST_ATTRIBUTES:
            yield usage.refusal(
                node, f"`{name}` is gone from Keras; {_LOST_ATTRIBUTES[name]}", Code.REMOVED_NAME
            )
    for place, reason in (
        _of_bundled_keras(usage) if usage.package == BUNDLED else _of_standalone_keras(usage)
    ):
        yield usage.refusal(place, reason, Code.DATA_WOULD_DIFFER)


def _of_bundled_keras(usage: KerasUsage) -> Iterator[Difference]:
    losses = [argument(call, "loss", 1) for call, _, _ in usage.model_calls("compile")]
    for node, _ in usage.mentions("cosine", "cosine_proximity", "cosine_similarity"):
        if node in losses or usage.name_of(node).startswith("losses."):
            yield (
                node,
                "this loss was the cosine, and is its negative in tf-keras; write the loss that is meant",
            )


def _of_standalone_keras(usage: KerasUsage) -> Iterator[Difference]:
    for used, call in usage.calls("layers.", "backend.resize_images"):
        regularizer = argument(call, "activity_regularizer")
        if used.last_name == "ActivityRegularization" or (regularizer and ast.unparse(regularizer) != "None"):
            yield (
                call,
                "tf-keras divides an activity's penalty by the batch size; multiply its factor by that",
            )
        if (
            text_of(usage.syntax, argument(call, "interpolation", 4 if "resize" in used.name else None))
            == "bilinear"
        ):
            yield (
                call,
                "tf-keras interpolates between pixel centres; use `tf.compat.v1.image.resize_bilinear`",
            )
    for call, _, _ in usage.model_calls("compile"):
        if text_of(usage.syntax, argument(call, "sample_weight_mode")) == "temporal":
            yield (
                call,
                "tf-keras counts the steps of weight 0 in a loss's mean; scale the weights up for that",
            )
        if argument(call, "weighted_metrics"):
            yield (
                call,
                "tf-keras divides a weighted metric by the weights' sum; give it weights whose mean is 1",
            )
        if usage.draft.needs_shim and output_may_be_masked(usage):
            yield (
                call,
                "the shim counts masked steps in a loss's mean; scale the loss up for that",
            )
    for call, _, _ in usage.model_calls("fit", "fit_generator", "train_on_batch"):
        weights = argument(call, "class_weight")
        table = weights and resolved(usage.syntax, weights)
        if isinstance(table, ast.Dict) and any(ast.unparse(one) in ("0", "0.0") for one in table.values):
            yield (
                call,
                "tf-keras counts the samples of weight 0 in the mean of a loss; leave them out of the data",
            )
    for node, text in usage.strings:
        outer = usage.syntax.parents[node]
        if (
            text in ("cosine", "cosine_proximity")
            and isinstance(outer, ast.List)
            and _is_metrics(usage, outer)
        ):
            yield node, "this metric was the negative cosine; use `keras.losses.cosine_similarity`"
    yield from _numbered_layers(usage)
    yield from _training(usage)
    yield from _validation_data_of_callbacks(usage)


def _is_metrics(usage: KerasUsage, node: ast.AST) -> bool:
    return any(argument(call, "metrics", 2) is node for call, _, _ in usage.model_calls("compile"))


def _numbered_layers(usage: KerasUsage) -> Iterator[Difference]:
    """In `get_layer`, in the keys of losses and targets, or in those of a history."""
    layers = usage.calls("layers.")
    if usage.calls("models.load_model", "models.model_from"):
        return
    given = tuple(filter(None, (text_of(usage.syntax, argument(call, "name")) for _, call in layers)))
    kinds = {used.last_name.lower().replace("convolution", "conv") for used, _ in layers} - {"input"}
    looked_up = {argument(call, "name", 0) for call, _, _ in usage.model_calls("get_layer")}
    for node, text in usage.strings:
        numbered = _NUMBERED_NAME.fullmatch(text)
        is_default = numbered and (node in looked_up or numbered[1].replace("_", "") in kinds)
        if is_default and not text.removeprefix("val_").startswith(given):
            yield (
                node,
                "Keras 2.2 numbered its layers from 1, and tf-keras does from 0; give the layer a `name`",
            )
        elif (
            node in looked_up
            and not text.startswith(given)
            and usage.calls("applications.resnet50.ResNet50", "applications.ResNet50")
        ):
            yield (
                node,
                "the layers of tf-keras's `ResNet50` have other names; take this one from its `summary`",
            )


def _training(usage: KerasUsage) -> Iterator[Difference]:
    if not mentions_in_callers(usage.draft.module, _TRAINS):
        return
    for node in [node for node, name in usage.foreign.items() if name == "numpy.random.seed"][:1]:
        yield (
            node,
            (
                "this seed fixed Keras's initial weights and shuffling, and no longer does; add "
                "`keras.utils.set_random_seed` for runs that repeat, with other numbers"
            ),
        )
    for _, call in usage.calls("layers.BatchNormalization")[:1]:
        yield (
            call,
            (
                "Keras 2.2 began the moving statistics at the first batch's, and tf-keras takes hundreds "
                "of steps to get there; lower `momentum` if the model is evaluated earlier"
            ),
        )


def _validation_data_of_callbacks(usage: KerasUsage) -> Iterator[Difference]:
    uses = (
        [
            one
            for one in usage.syntax.scopes.attributes
            if ast.unparse(one.value) == "self" and one.attr == "validation_data"
        ]
        if usage.mentions("callback")
        else []
    )
    if uses and not any(isinstance(node.ctx, ast.Store) for node in uses):
        yield (
            uses[0],
            "tf-keras does not give a callback the validation data; pass it to the callback's constructor",
        )
