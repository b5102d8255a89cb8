"""Record the arrays and generators that a Keras model is given. Its datasets are recorded as any other."""

from __future__ import annotations

import collections
import functools
import importlib
import inspect
from typing import Any, Iterator

import numpy as np

from . import pipelines, places
from .encoding import leaves
from .job import job
from .log import Event, log
from .patching import Hook, bound, when_imported, wrap

# Each module that defines `fit`, with the module that has the matching `Callback`.
_TRAINERS = {
    "tensorflow.python.keras.engine.training": "tensorflow.python.keras.callbacks",
    "tf_keras.src.engine.training": "tf_keras.src.callbacks",
    "tf_keras.src.engine.training_v1": "tf_keras.src.callbacks",
    "keras.src.backend.tensorflow.trainer": "keras.src.callbacks",
    "keras.engine.training": "keras.callbacks",
}
_MODES = {"fit": "train", "evaluate": "test", "predict": "predict"}


def install() -> None:
    for module, callbacks in _TRAINERS.items():
        when_imported(module, functools.partial(_watch, callbacks))


def _watch(callbacks: str, module: Any) -> None:
    classes = {value for value in vars(module).values() if isinstance(value, type)}
    for model in (kind for kind in classes if kind.__module__ == module.__name__ and "fit" in vars(kind)):
        for method, mode in _MODES.items():
            for variant in vars(model).keys() & {method, f"{method}_generator", f"{mode}_on_batch"}:
                wrap(model, variant, functools.partial(_call, mode, callbacks))


def _call(mode: str, module_name: str, plain: Hook, *args: Any, **kwargs: Any) -> Any:
    if log.keras_calls or not log.is_listening:
        return plain(*args, **kwargs)
    call = bound(plain, *args, **kwargs)
    log.note("keras call", mode=mode, validates=_validates(call.arguments))
    _unshuffle(call.arguments)
    generators = {}
    for name in "x", "generator", "y", "validation_data":
        given = call.arguments.get(name)
        if inspect.isgenerator(given) and "callbacks" in call.arguments:
            generator = generators["test" if name == "validation_data" else mode] = _Generator(given)
            call.arguments[name] = generator.batches()
        elif hasattr(given, "on_epoch_end"):
            log.note("keras sequence", trains=mode == "train" and name != "validation_data")
        elif not isinstance(given, list) or len(given) < 100:
            _record_given(given, trains=mode == "train" and name != "validation_data")
    if generators:
        callback = importlib.import_module(module_name).Callback()
        for batch_mode, generator in generators.items():
            setattr(callback, f"on_{batch_mode}_batch_end", generator.release_one)
        call.arguments["callbacks"] = [*(call.arguments["callbacks"] or ()), callback]
    log.keras_calls += 1
    try:
        return plain(*call.args, **call.kwargs)
    finally:
        log.keras_calls -= 1


def _validates(arguments: dict[str, Any]) -> bool:
    return arguments.get("validation_data") is not None or bool(arguments.get("validation_split"))


def _unshuffle(arguments: dict[str, Any]) -> None:
    """Each Keras shuffles arrays in its own way."""
    given = arguments.get("x", arguments.get("generator"))
    is_indexed = hasattr(given, "on_epoch_end") or hasattr(given, "iloc") or _arrays(given)
    if job.follows_model and arguments.get("shuffle") and is_indexed:
        arguments["shuffle"] = False
        log.note("keras shuffle", at=places.here())


def _arrays(batch: Any) -> list[tuple[str, Any]]:
    with log.muted():
        return [
            (path, np.asarray(part))
            for path, part in leaves(batch)
            if isinstance(part, np.ndarray) or type(part).__name__ == "EagerTensor"
        ]


def _record_given(batch: Any, trains: bool = False) -> None:
    for _, array in _arrays(batch):
        log.value("given", array, trains=trains)


class _Generator:
    """Keras reads ahead by an amount that depends on its version, so a batch counts once it has been used."""

    def __init__(self, source: Iterator[Any]) -> None:
        self._source = source
        self._origin = pipelines.new_pass(pipelines.unknown("generator"))
        self._waiting: collections.deque[list[Event]] = collections.deque()

    def batches(self) -> Iterator[Any]:
        while True:
            with log.deferred() as events:
                try:
                    batch = next(self._source)
                except StopIteration:
                    return
                if not any(event["event"] == "take" for event in events):
                    log.take(self._origin, _arrays(batch))
                _record_given(batch)
            self._waiting.append(events)
            yield batch

    def release_one(self, *_: Any, **__: Any) -> None:
        for event in self._waiting.popleft() if self._waiting else ():
            log.write(event)
