"""Hooks that give tf-keras the results of TensorFlow 1.15's Keras. Outside graph scope they step aside."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from compat_shims import data, internals
from compat_shims.provided import keras_calls
from compat_shims.provided.keras_calls import BUNDLED, STANDALONE, Given
from compat_shims.scopes.switches import in_graph_scope

_OLD_METRIC_NAMES = {"kl_divergence": "kullback_leibler_divergence", "log_cosh": "logcosh"}
_package = BUNDLED


def install() -> None:
    keras = internals.keras_internals()
    _lend(keras.api.Sequential, "predict_classes", data.predict_classes)
    _lend(keras.api.Sequential, "predict_proba", _predict_proba)
    _lend(keras.api.layers.Layer, "apply", _apply)
    _lend(keras.GraphLayer, "apply", _apply)
    _hook(keras.backend, "_get_logits", _get_logits)
    _hook(keras.losses_utils, "apply_valid_mask", _apply_valid_mask)
    _hook(keras.training_utils, "get_metric_name", _get_metric_name)
    _hook(keras.api.optimizers.Adagrad, "from_config", _adagrad_from_config)
    for name in ("evaluate_generator", "fit_generator"):
        _hook(keras.GraphModel, name, _with_tuples)
    _translate_calls(of_classes=False)


@functools.cache
def assume_standalone() -> None:
    """The program imports the package `keras`, so its calls are those of Keras 2.2.5."""
    global _package
    _package = STANDALONE
    _translate_calls(of_classes=True)


def _hook(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    member = inspect.getattr_static(owner, name)
    plain = member.__func__ if isinstance(member, classmethod) else member

    @functools.wraps(plain)
    def choose(*args: Any, **kwargs: Any) -> Any:
        return replacement(plain, *args, **kwargs) if in_graph_scope() else plain(*args, **kwargs)

    setattr(owner, name, classmethod(choose) if isinstance(member, classmethod) else choose)


def _lend(owner: type, name: str, method: Callable[..., Any]) -> None:
    class InGraphScope:
        def __get__(self, instance: Any, cls: type) -> Any:
            if instance is None or not in_graph_scope():
                raise AttributeError(f"{cls.__name__!r} object has no attribute {name!r}")
            return functools.partial(method, instance)

    setattr(owner, name, InGraphScope())


def _predict_proba(model: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
    return model.predict(x, batch_size, verbose)


def _apply(layer: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
    return layer(inputs, *args, **kwargs)


def _get_logits(plain: Any, output: Any, from_logits: bool, op_type: str, function_name: str) -> Any:
    """tf-keras takes the logits of a softmax for those of a sigmoid, and the other way round."""
    if hasattr(output, "_keras_logits") and (from_logits or output.op.type != op_type):
        return output, from_logits
    return plain(output, from_logits, op_type, function_name)


def _apply_valid_mask(plain: Any, losses: Any, weights: Any, mask: Any, reduction: Any) -> Any:
    """`tf.keras` counted the masked steps in the mean of a loss."""
    return plain(losses, weights, mask, reduction if _package == STANDALONE else None)


def _get_metric_name(plain: Any, metric: Any, weighted: bool = False) -> str:
    prefix, name = "weighted_" if weighted else "", plain(metric)
    is_function = isinstance(metric, str) or inspect.isfunction(metric)
    return prefix + (_OLD_METRIC_NAMES.get(name, name) if is_function else name)


def _adagrad_from_config(plain: Any, cls: type, config: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
    return plain(cls, {"initial_accumulator_value": 0.0} | config, *args, **kwargs)


def _with_tuples(plain: Any, model: Any, generator: Any, *args: Any, **kwargs: Any) -> Any:
    """Keras 2.2.5 took a batch's inputs and targets as a list too."""
    if inspect.isgenerator(generator):
        generator = (tuple(batch) if isinstance(batch, list) else batch for batch in generator)
    return plain(model, generator, *args, **kwargs)


def _translate_calls(of_classes: bool) -> None:
    keras = internals.keras_internals()
    graph_classes = {"Model": keras.GraphModel, "layers.Layer": keras.GraphLayer}
    paths = {}
    for path in keras_calls.changes(BUNDLED, on_shim=True) | keras_calls.changes(STANDALONE, on_shim=True):
        home, _, name = path.rpartition(".")
        owner = graph_classes.get(home) or functools.reduce(getattr, filter(None, home.split(".")), keras.api)
        member = getattr(owner, name)
        if inspect.isclass(member) == of_classes:
            paths[(member, "__init__") if of_classes else (owner, name)] = path
    for (owner, name), path in paths.items():
        _hook(owner, name, functools.partial(_call_translated, path, int(inspect.isclass(owner))))


def _call_translated(path: str, receivers: int, plain: Any, /, *args: Any, **kwargs: Any) -> Any:
    change = keras_calls.changes(_package, on_shim=True).get(path)
    # By position, tf-keras calls itself in the new order.
    is_own_call = len(args) > receivers and sys._getframe(2).f_globals.get("__name__", "").startswith(
        "tf_keras"
    )
    if change is None or is_own_call:
        return plain(*args, **kwargs)
    values = [*args[receivers:], *kwargs.values()]
    arguments = keras_calls.translate(change, [*(None for _ in args[receivers:]), *kwargs], values)

    def filled(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(filled, value))
        return values[value.index] if isinstance(value, Given) else value

    positional = [filled(value) for keyword, value in arguments if keyword is None]
    named = {keyword: filled(value) for keyword, value in arguments if keyword}
    return plain(*args[:receivers], *positional, **named)
