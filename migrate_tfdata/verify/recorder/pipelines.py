"""Describe a pipeline: where it was built, and how it mixes its elements."""

from __future__ import annotations

import threading
from typing import Any, Iterator

import tensorflow as tf

from . import places
from .log import Event, log
from .patching import Hook, internal, wrap

dataset_ops = internal("data.ops.dataset_ops")
_FACTS = "_recorded_facts"
_REPACKING_OPS = {"Placeholder", "Identity", "NoOp", "SerializeSparse", "DeserializeSparse"}
_REPACKING_OPS |= {"RaggedTensorToVariant", "RaggedTensorFromVariant", "Const"}
_SELECTING = ("Take", "Skip", "Shard")


class _Traced(threading.local):
    """The last dataset that a function built. It belongs to the `flat_map` or the like that comes next."""

    dataset: Any = None


_traced = _Traced()
# The datasets that the running `tf.function` was given, and the passes that its loops have begun.
_arguments: list[Any] = []
passes_of_call: dict[Any, Event] = {}
_used_seeds: set[tuple[int, int]] = set()


def install() -> None:
    wrap(dataset_ops.DatasetV2, "__init__", _on_new_dataset)
    wrap(internal("eager.def_function").Function, "__call__", _on_call)


def _on_call(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    if tf.executing_eagerly() and log.is_listening:
        given = [*args, *kwargs.values()]
        _arguments[:] = [part for part in given if isinstance(part, dataset_ops.DatasetV2)]
        passes_of_call.clear()
    return plain(*args, **kwargs)


def _argument_behind(stage: Any) -> Any:
    """Inside a function, a placeholder stands for a dataset that was passed to it."""
    if type(stage).__name__ != "_VariantDataset" or hasattr(stage._variant_tensor, "numpy"):
        return stage
    op = stage._variant_tensor.op
    placeholders = [tensor.op for tensor in getattr(op.graph, "inputs", ()) if tensor.dtype == tf.variant]
    index = placeholders.index(op) if op in placeholders and len(_arguments) > 1 else 0
    fitting = [other for other in _arguments[index : index + 1] if other.element_spec == stage.element_spec]
    return fitting[0] if fitting else stage


def facts(dataset: Any) -> dict[str, Any]:
    found: dict[str, Any] = vars(_unwrapped(dataset)).setdefault(_FACTS, {})
    return found


def is_tracing() -> bool:
    return not tf.executing_eagerly() and bool(tf.compat.v1.get_default_graph().building_function)


def _on_new_dataset(plain: Hook, dataset: Any, *args: Any, **kwargs: Any) -> None:
    plain(dataset, *args, **kwargs)
    own = vars(dataset).setdefault(_FACTS, {})
    own.update(at=places.here(), site=places.call_site())
    own.update(by_keras=log.is_in_keras and places.called_through("keras"))
    if any(word in type(dataset).__name__ for word in ("FlatMap", "Interleave")):
        own["inner"] = _traced.dataset
    _traced.dataset = dataset if is_tracing() else None


def _unwrapped(dataset: Any) -> Any:
    while isinstance(dataset, dataset_ops.DatasetV1Adapter):
        dataset = dataset._dataset
    return dataset


def _stages(dataset: Any, after: tuple[str, ...] = ()) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Each stage, from the last to the sources, with the class names of the stages that follow it."""
    pending, seen = [(dataset, after)], set()
    while pending:
        stage, after = pending.pop()
        stage = _unwrapped(stage if "Inner" in after else _argument_behind(stage))
        if id(stage) not in seen:
            seen.add(id(stage))
            yield stage, after
            name = type(stage).__name__
            pending += [(source, (name, *after)) for source in stage._inputs()]
            if facts(stage).get("inner") is not None:
                pending.append((facts(stage)["inner"], ("Inner", *after)))


def _yields_batches(dataset: Any) -> bool:
    names = (type(stage).__name__ for stage, after in _stages(dataset) if "Inner" not in after)
    regrouping = (name for name in names if "batch" in name.lower() or "FlatMap" in name)
    return "Batch" in next(regrouping, "")


def describe(dataset: Any) -> Event:
    """What the comparison needs to know of one pass over `dataset`."""
    stages = list(_stages(dataset))
    source = facts(next(stage for stage, after in reversed(stages) if "Inner" not in after))
    facts(dataset)["read"] = True
    shuffles, cached_draws = [], 0
    for stage, after in stages:
        if facts(stage).get("draws") and _is_cached(facts(stage), after):
            cached_draws += facts(stage)["draws"]
        shuffle = facts(stage).get("shuffle")
        if shuffle:
            replays = _replays(shuffle, after)
            shuffles.append({"size": shuffle["size"], "batches": _yields_batches(stage), "replays": replays})
            if shuffle["graph_seed"] and _selects(after):
                log.note("graph seed selects", at=facts(stage)["at"])
    return {
        "kind": "keras" if source.get("by_keras") else "dataset",
        "pipeline": source.get("at"),
        "shuffles": shuffles,
        "draws": sum(facts(stage).get("draws", 0) for stage, _ in stages),
        "cached_draws": cached_draws,
        "repacked": _only_repacks(stages[0][0]),
        "seeded": any(facts(stage).get("seeded") for stage, _ in stages),
        "interleaves": any(facts(stage).get("interleaves") for stage, _ in stages),
        "racing": any(facts(stage).get("racing") for stage, _ in stages),
    }


def _only_repacks(stage: Any) -> bool:
    """Whether this is a `map` that hands on its arguments in another structure."""
    function: Any = getattr(getattr(stage, "_map_func", None), "function", None)
    if "Map" not in type(stage).__name__ or not hasattr(function, "graph"):
        return False
    return all(op.type in _REPACKING_OPS for op in function.graph.get_operations())


def _replays(shuffle: dict[str, Any], after: tuple[str, ...]) -> bool:
    """Whether a shuffle that was pinned or skipped would have given an earlier order again."""
    cache, repeat = (_position(word, after) for word in ("Cache", "Repeat"))
    if repeat < len(after) and (cache < repeat or not shuffle["reshuffles"]):
        return True
    # An eager dataset keeps its seed and its cache from pass to pass. An initializer resets both.
    lasts = shuffle["eager"] and (cache < len(after) or not shuffle["reshuffles"])
    shuffle["passes"] += 1
    if shuffle["seed"] and (shuffle["passes"] == 1 or not shuffle["eager"]):
        if shuffle["seed"] in _used_seeds:
            return True
        _used_seeds.add(shuffle["seed"])
    return bool(lasts and shuffle["passes"] > 1)


def _is_cached(stage: dict[str, Any], after: tuple[str, ...]) -> bool:
    """Whether a later epoch gets what this stage drew in the first. An initializer empties a cache."""
    cache = min(_position(word, after) for word in ("Cache", "Snapshot"))
    stage["passes"] = stage.get("passes", 0) + (cache < len(after))
    is_repeated = any("Repeat" in name for name in after[cache:])
    return is_repeated or bool(stage["eager"] and cache < len(after) and stage["passes"] > 1)


def _selects(after: tuple[str, ...]) -> bool:
    return min(_position(word, after) for word in _SELECTING) < _position("Repeat", after)


def _position(word: str, names: tuple[str, ...]) -> int:
    return next((index for index, name in enumerate(names) if word in name), len(names))


def new_pass(description: Event) -> Event:
    return {**description, "pass": next(log.numbers)}


def unknown(kind: str = "dataset") -> Event:
    return {"kind": kind, "pipeline": places.here(), "shuffles": None}
