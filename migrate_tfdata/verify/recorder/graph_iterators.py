"""Keep track of TF1 iterators: which pipeline each one reads, and which ops take its elements."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable

import tensorflow as tf

from . import pipelines, places, queues, taps
from .encoding import has_values, leaves
from .log import Event, log
from .patching import Hook, internal, when_imported, wrap

_Iterator = internal("data.ops.iterator_ops").Iterator


@dataclass
class _Position:
    dataset: Any = None
    origin: Event | None = None
    session: int = 0


# Each op that takes an element, with its iterator, the element's tensors, and the element.
sources: dict[Any, tuple[Any, list[tuple[str, Any]], Any]] = {}
handle_tensors: dict[Any, Any] = {}
handles: dict[bytes, Any] = {}
_initializers: dict[Any, tuple[Any, Any]] = {}
_positions: dict[Any, _Position] = {}
_asked: set[Any] = set()


def install() -> None:
    _watch_datasets()
    wrap(_Iterator, "get_next", _get_next)
    wrap(_Iterator, "string_handle", _string_handle)
    # The shim rewrites a dataset on its way to these methods, so the original has to be seen first.
    when_imported("compat_shims.install", _watch_datasets)
    when_imported("compat_shims.bridges.iterators", _watch_bridge)
    when_imported("compat_shims.steps.feeders", _watch_feeder)
    log.before_stop.append(_note_unread)


def _note_unread() -> None:
    """A pipeline counts once an op can take its elements."""
    in_use = _asked.union(handle_tensors.values())
    pairs = [*_initializers.values(), *((reader, at.dataset) for reader, at in _positions.items())]
    built = [
        pipelines.facts(dataset) for reader, dataset in pairs if reader in in_use and dataset is not None
    ]
    read = {facts.get("site") for facts in built if facts.get("read")}
    for facts in built:
        if facts.get("site") not in read and facts.get("at"):
            log.note("unread", at=facts["at"])


def _watch_datasets(_: Any = None) -> None:
    wrap(pipelines.dataset_ops.DatasetV1, "_make_one_shot_iterator", _make_iterator)
    wrap(pipelines.dataset_ops.DatasetV1, "_make_initializable_iterator", _make_iterator)
    wrap(_Iterator, "make_initializer", _make_initializer)


def _watch_bridge(module: Any) -> None:
    wrap(module.GraphIterator, "_start", _start_bridge)
    wrap(module.GraphIterator, "string_handle", _string_handle)


def _watch_feeder(module: Any) -> None:
    wrap(module.Feeder, "string_handle", _string_handle)


def _make_iterator(plain: Hook, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    iterator = plain(dataset, *args, **kwargs)
    if isinstance(iterator, _Iterator):
        _positions[iterator] = _Position(dataset)
        _initializers[iterator._initializer] = iterator, dataset
    return iterator


def _make_initializer(plain: Hook, iterator: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
    op = plain(iterator, dataset, *args, **kwargs)
    _initializers[op] = iterator, dataset
    return op


def _start_bridge(plain: Hook, iterator: Any, resource: Any, dataset: Any) -> None:
    plain(iterator, resource, dataset)
    _positions[iterator] = _Position(dataset)


def _string_handle(plain: Hook, iterator: Any, *args: Any, **kwargs: Any) -> Any:
    tensor = plain(iterator, *args, **kwargs)
    handle_tensors[tensor.op] = iterator
    return tensor


def _get_next(plain: Hook, iterator: Any, *args: Any, **kwargs: Any) -> Any:
    element = plain(iterator, *args, **kwargs)
    _asked.add(iterator)
    # Copying to a device is a stage with an iterator inside.
    return element if places.called_through("prefetching_ops") else watch(iterator, element)


def watch(iterator: Any, element: Any) -> Any:
    """Have `element` recorded whenever it is computed. Where a session can fetch it, no op is added."""
    graph = tf.compat.v1.get_default_graph()
    if graph.building_function or graph._get_control_flow_context() is not None:
        return taps.tapped(element, lambda: _origin(iterator, 0))
    tensors = [(path, tensor) for path, tensor in leaves(element) if has_values(tensor)]
    if tensors:
        op = tensors[0][1].op
        while op.inputs and not op.type.startswith(("IteratorGetNext", "OptionalGetValue")):
            op = op.inputs[0].op
        sources[op] = iterator, tensors, element
    return element


def element_of(source: Any) -> list[tuple[str, Any]]:
    if source in sources:
        return sources[source][1]
    outputs = [tensor for tensor in source.outputs if has_values(tensor)]
    return list(leaves(outputs[0] if len(outputs) == 1 else outputs))


def is_fetched_whole(source: Any, fetches: Any) -> bool:
    """Only then does the program see the element's own structure."""
    if source in sources and fetches is sources[source][2]:
        return True
    parts = (
        fetches.values()
        if isinstance(fetches, dict)
        else fetches
        if isinstance(fetches, (list, tuple))
        else ()
    )
    return any(is_fetched_whole(source, part) for part in parts)


def initializers_among(ops: set[Any]) -> set[Any]:
    return ops & _initializers.keys()


def racing(initializers: set[Any], takes: list[Any]) -> set[Any]:
    """The initializers that end a pass which their own run reads. The take mostly comes first."""
    read = {sources[take][0] for take in takes if take in sources} & _positions.keys()
    return {op for op in initializers if _initializers[op][0] in read}


def restart(initializers: set[Any]) -> None:
    for op in initializers:
        iterator, dataset = _initializers[op]
        _positions[iterator] = _Position(dataset)


def origin_of(source: Any, session: int, fed_handles: Iterable[bytes]) -> Event:
    iterator = sources[source][0] if source in sources else None
    if iterator is None:
        return _origin(source, session)
    if iterator not in _positions:
        iterator = next((handles[handle] for handle in fed_handles), iterator)
    return _origin(iterator, session)


def _origin(reader: Any, session: int) -> Event:
    position = _positions.get(reader)
    if position is None:
        position = _Position()
        if not isinstance(reader, _Iterator):
            _positions[reader] = position
    if position.origin is None or (session and session != position.session):
        if position.dataset is not None:
            description = pipelines.describe(position.dataset)
        elif isinstance(reader, tf.Operation) and queues.is_source(reader):
            description = queues.describe(reader)
        else:
            description = pipelines.unknown()
        position.origin, position.session = pipelines.new_pass(description), session
    return position.origin
