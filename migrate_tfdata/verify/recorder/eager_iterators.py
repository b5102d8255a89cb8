"""Record the elements that eager code and `tf.function`s take."""

from __future__ import annotations

import weakref
from typing import Any

import tensorflow as tf

from . import eager_values, graph_iterators, pipelines, places, samples, taps, variables
from .encoding import has_values, leaves
from .log import Event, log
from .patching import Hook, internal, wrap

_iterator_ops = internal("data.ops.iterator_ops")
_Iterator = getattr(_iterator_ops, "OwnedIterator", None) or _iterator_ops.IteratorV2
ORIGIN, _ITERATOR = "_recorded_origin", "_recorded_iterator"
# A function is traced once for many iterators, and tells them apart by their handles.
_by_handle: weakref.WeakValueDictionary[bytes, Any] = weakref.WeakValueDictionary()


def install() -> None:
    wrap(_Iterator, "_create_iterator", _create_iterator)
    wrap(_Iterator, "_next_internal", next_element)
    wrap(_Iterator, "get_next_as_optional", _get_next_as_optional)
    wrap(internal("data.ops.optional_ops")._OptionalImpl, "get_value", _get_value)
    wrap(internal("autograph.operators"), "for_stmt", _for_statement)
    wrap(pipelines.dataset_ops.DatasetV2, "reduce", _reduce)
    for name in "NumpyIterator", "_NumpyIterator":
        if hasattr(pipelines.dataset_ops, name):
            wrap(getattr(pipelines.dataset_ops, name), "__next__", _next_as_numpy)
            break


def _handle(iterator: Any) -> Any:
    return tf.raw_ops.IteratorToStringHandle(resource_handle=iterator._iterator_resource)


def _create_iterator(plain: Hook, iterator: Any, dataset: Any) -> None:
    samples.write_if_due()
    plain(iterator, dataset)
    vars(iterator)[ORIGIN] = pipelines.new_pass(pipelines.describe(dataset))
    if tf.executing_eagerly():
        with log.muted():
            _by_handle[_handle(iterator).numpy()] = iterator


def _origin(iterator: Any) -> Event:
    if ORIGIN not in vars(iterator):
        vars(iterator)[ORIGIN] = pipelines.new_pass(pipelines.unknown())
    origin: Event = vars(iterator)[ORIGIN]
    return origin


def next_element(plain: Hook, iterator: Any) -> Any:
    if tf.executing_eagerly():
        variables.look()
    try:
        with log.muted():
            element = plain(iterator)
    except tf.errors.OutOfRangeError:
        if log.is_listening:
            log.write({"event": "end", "lost": 0})
        raise
    return _taken(iterator, element)


def _taken(iterator: Any, element: Any) -> Any:
    origin = _origin(iterator)
    if not tf.executing_eagerly():

        def origin_by_handle(handle: Any) -> Event:
            running = _by_handle.get(handle if isinstance(handle, bytes) else handle.item())
            return origin if running is None else _origin(running)

        return taps.tapped(element, origin_by_handle, [_handle(iterator)])
    if log.is_listening and origin["kind"] != "keras":
        tensors = [(path, tensor) for path, tensor in leaves(element) if has_values(tensor)]
        with log.muted():
            arrays = [(path, tensor._numpy()) for path, tensor in tensors]
        # An element that holds nothing but datasets counts through their elements.
        if arrays:
            log.take(origin, arrays, loop=places.in_loop_header())
            eager_values.follow([tensor for _, tensor in tensors], origin["pass"])
    return element


def _next_as_numpy(plain: Hook, iterator: Any) -> Any:
    element = plain(iterator)
    if log.is_listening and not log.is_in_keras:
        specs = tf.nest.flatten(iterator._iterator.element_spec)
        for spec, part in zip(specs, tf.nest.flatten(element)):
            for path, array in leaves(part):
                log.value(
                    "fetched", array, data=True, flattened=not path and not isinstance(spec, tf.TensorSpec)
                )
    return element


def _get_next_as_optional(plain: Hook, iterator: Any) -> Any:
    with log.muted():
        optional = plain(iterator)
    setattr(optional, _ITERATOR, iterator)
    return optional


def _get_value(plain: Hook, optional: Any, *args: Any, **kwargs: Any) -> Any:
    element = plain(optional, *args, **kwargs)
    if _ITERATOR in vars(optional):
        return _taken(vars(optional).pop(_ITERATOR), element)
    if not tf.executing_eagerly() and optional._variant_tensor.op.type == "IteratorGetNextAsOptional":
        return graph_iterators.watch(None, element)
    return element


def _reduce(
    plain: Hook, dataset: Any, initial_state: Any, reduce_func: Any, *args: Any, **kwargs: Any
) -> Any:
    if pipelines.is_tracing() or not log.is_listening:
        return plain(dataset, initial_state, reduce_func, *args, **kwargs)
    samples.write_if_due()
    origin = pipelines.new_pass(pipelines.describe(dataset))

    def tap(*parts: Any) -> Any:
        element = parts if type(dataset.element_spec) is tuple else parts[0]
        return taps.tapped(element, lambda: origin, hidden=True)

    tapped = pipelines.dataset_ops.DatasetV2.map(dataset, tf.autograph.experimental.do_not_convert(tap))
    return plain(tapped, initial_state, reduce_func, *args, **kwargs)


def _for_statement(plain: Hook, iterable: Any, test: Any, body: Any, *args: Any, **kwargs: Any) -> Any:
    """AutoGraph turns a loop over a dataset into a reduction, which has no iterator."""
    if not isinstance(iterable, pipelines.dataset_ops.DatasetV2):
        return plain(iterable, test, body, *args, **kwargs)
    samples.write_if_due()
    is_in_loop = taps.is_in_loop()

    def origin() -> Event:
        """Each call of the function is another pass, and may be over another dataset."""
        if origin not in pipelines.passes_of_call:
            if is_in_loop:
                # The passes of one call cannot be told apart, so this describes the second.
                pipelines.describe(iterable)
            pipelines.passes_of_call[origin] = pipelines.new_pass(pipelines.describe(iterable))
        return pipelines.passes_of_call[origin]

    def tapped_body(element: Any, *state: Any) -> Any:
        return body(taps.tapped(element, origin, hidden=True), *state)

    return plain(iterable, test, tf.autograph.experimental.do_not_convert(tapped_body), *args, **kwargs)
