"""Record session runs. The elements and the model's inputs are fetched along with what the run asks for."""

from __future__ import annotations

import copy
import functools
import threading
from typing import Any, Callable

import numpy as np
import tensorflow as tf

from . import graph_iterators, places, samples, taps, variables
from .encoding import has_values
from .log import Event, log
from .patching import Hook, internal, wrap
from .slices import Slice, Slicer, batch_ops, is_fetchable

_NUMBER = "_recorded_number"
_MOST_SLICES = 256
# These use a session for their own ends.
_HOUSEKEEPING = ("training.saver", "session_manager", "keras", "checkpoint")
_slices: dict[Any, Slice] = {}
# When a function's tensors are checked, each run is one element with these leaves.
whole_element: list[tuple[str, Any]] = []


class _Thread(threading.local):
    fetches: Any = None


_thread = _Thread()


def install() -> None:
    session = internal("client.session").BaseSession
    wrap(session, "run", _run)
    wrap(session, "_do_run", _do_run)
    wrap(session, "make_callable", _make_callable)
    wrap(session, "_make_callable_from_options", _make_callable_from_options)


def _run(plain: Hook, session: Any, fetches: Any, *args: Any, **kwargs: Any) -> Any:
    """Below this, the fetches are flat."""
    before, _thread.fetches = _thread.fetches, fetches
    try:
        return plain(session, fetches, *args, **kwargs)
    finally:
        _thread.fetches = before


def _do_run(
    plain: Hook, session: Any, handle: Any, targets: Any, fetches: Any, feeds: Any, *rest: Any
) -> Any:
    if handle is not None:
        log.note("partial run", at=places.here())
    if handle is not None or not log.is_listening:
        return plain(session, handle, targets, fetches, feeds, *rest)
    fed = {(key.deref() if hasattr(key, "deref") else key).name: value for key, value in feeds.items()}
    key = (session.graph, tuple(targets), tuple(tensor.name for tensor in fetches), tuple(fed))
    if key not in _slices:
        if len(_slices) > _MOST_SLICES:
            _slices.clear()
        _slices[key] = Slicer(fed, {}, graph_iterators.sources).slice(targets, fetches)
    found = _slices[key]
    extended = _extended(found, fetches, fed)
    starts = variables.before_run(found)
    feeds = {**feeds, **{tensor.experimental_ref(): value for tensor, value in starts.items()}}
    run = functools.partial(plain, session, handle, targets, extended, feeds, *rest)
    return _record(session, found, extended, fed, run)[: len(fetches)]


def _make_callable(
    _: Hook, session: Any, fetches: Any, feed_list: Any = None, accept_options: bool = False
) -> Any:
    return lambda *values, **options: session.run(fetches, dict(zip(feed_list or (), values)), **options)


def _make_callable_from_options(plain: Hook, session: Any, options: Any) -> Any:
    """Keras runs its graphs this way."""
    find = session.graph.as_graph_element
    fetches, fed_names = [find(name) for name in options.fetch], list(options.feed)
    connected = {link.to_tensor: find(link.from_tensor) for link in options.tensor_connection}
    targets = [getattr(target, "op", target) for target in map(find, options.target)]
    found = Slicer(fed_names, connected, graph_iterators.sources).slice(targets, fetches)
    extended = _extended(found, fetches, fed_names)
    options = copy.deepcopy(options)
    options.fetch.extend(tensor.name for tensor in extended[len(fetches) :])
    call = plain(session, options)

    def run(*values: Any, **kwargs: Any) -> Any:
        variables.before_run(found)
        once = functools.partial(call, *values, **kwargs)
        fed = dict(zip(fed_names, values))
        return (_record(session, found, extended, fed, once) if log.is_listening else once())[: len(fetches)]

    return run


def _readable_sources(found: Slice) -> list[Any]:
    return [] if found.fills_queue else [source for source in found.sources if is_fetchable(source)]


def _extended(found: Slice, fetches: list[Any], fed: Any) -> list[Any]:
    wanted = [
        tensor for source in _readable_sources(found) for _, tensor in graph_iterators.element_of(source)
    ]
    wanted += [tensor for tensor, _, _ in found.values]
    present = {tensor.name for tensor in fetches}.union(fed)
    return [*fetches, *{tensor.name: tensor for tensor in wanted if tensor.name not in present}.values()]


def _record(
    session: Any, found: Slice, fetches: list[Any], fed: dict[str, Any], run: Callable[[], Any]
) -> Any:
    samples.write_if_due()
    if found.fills_queue:
        return run()
    number, sources = next(log.numbers), _readable_sources(found)
    taps.runs.append(number)
    try:
        with log.muted():
            results = run()
    except tf.errors.OutOfRangeError:
        _origins(session, sources, fed, number)
        # The other sources may have given up an element, which is lost with the run.
        log.write({"event": "end", "lost": max(len(sources) - 1, 0)})
        raise
    except tf.errors.OpError:
        if sources:
            log.write({"event": "failed", "at": places.here()})
        raise
    finally:
        taps.runs.remove(number)
    initializers = graph_iterators.initializers_among(found.ops)
    late = graph_iterators.racing(initializers - found.before_sources, sources)
    graph_iterators.restart(initializers - late)

    values = {tensor.name: value for tensor, value in zip(fetches, results)}
    for tensor in fetches:
        if tensor.op in graph_iterators.handle_tensors:
            graph_iterators.handles[_as_bytes(values[tensor.name])] = graph_iterators.handle_tensors[
                tensor.op
            ]
    _record_takes(session, sources, values, fed, number)
    graph_iterators.restart(late)
    is_training = variables.after_run(session, found, number)
    if not whole_element:
        _record_values(session, found, values, fed, {"run": number, "trains": is_training})
    return results


def _origins(session: Any, sources: list[Any], fed: dict[str, Any], run: int) -> list[Event]:
    session_number = vars(session).setdefault(_NUMBER, run)
    handles = [handle for handle in map(_as_bytes, fed.values()) if handle in graph_iterators.handles]
    return [graph_iterators.origin_of(source, session_number, handles) for source in sources]


def _record_takes(
    session: Any, sources: list[Any], values: dict[str, Any], fed: dict[str, Any], run: int
) -> None:
    for source, origin in zip(
        sources[:1] if whole_element else sources, _origins(session, sources, fed, run)
    ):
        element = whole_element or graph_iterators.element_of(source)
        whole = bool(whole_element) or graph_iterators.is_fetched_whole(source, _thread.fetches)
        log.take(origin, [(path, values.get(tensor.name)) for path, tensor in element], run=run, whole=whole)


def _record_values(
    session: Any, found: Slice, values: dict[str, Any], fed: dict[str, Any], run: Event
) -> None:
    is_housekeeping = places.called_through(*_HOUSEKEEPING)
    if found.runs_model or run["trains"]:
        log.count_step()
    for tensor, has_data in () if is_housekeeping else found.results:
        log.result(values[tensor.name], **run, data=has_data)
    # Keras batches arrays in its own way, so they are recorded as they are given to it. Without elements
    # there are no steps to hold what training is fed, and it shows in the variables.
    if not found.values or (is_housekeeping and not found.sources) or (run["trains"] and not log.has_taken):
        return
    if found.runs_model:
        log.write({"event": "run", "at": places.here()})
    for name, value in () if is_housekeeping else fed.items():
        tensor = session.graph.as_graph_element(name)
        if (
            has_values(tensor)
            and tensor.op not in batch_ops
            and _as_bytes(value) not in graph_iterators.handles
        ):
            log.value("fed", value, graph=True, run=run["run"])
    for tensor, role, details in found.values:
        if tensor.op not in graph_iterators.handle_tensors and not (is_housekeeping and role == "fetched"):
            value = values[tensor.name] if tensor.name in values else fed[tensor.name]
            log.value(role, value, **details, run=run["run"])


def _as_bytes(value: Any) -> bytes:
    item = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
    return item if isinstance(item, bytes) else b""
