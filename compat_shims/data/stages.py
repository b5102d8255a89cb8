"""Dataset stages that TensorFlow 2 lacks, or runs in another way."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims.data.annotations import Integer, Transformation
from compat_shims.data.pipelines import options_of, with_options_of

__all__ = [
    "assert_element_shape",
    "fresh",
    "fresh_shuffle",
    "fresh_stages",
    "output_classes",
    "output_shapes",
    "output_types",
    "reduce_dataset",
    "sliding_window_batch",
    "without_read_ahead",
]

_SEED_OFFSETS = 4096


def fresh(build: Callable[[], tf.data.Dataset]) -> tf.data.Dataset:
    """Return a dataset whose every iterator starts anew, as after running `iterator.initializer`.

    Seeded shuffles replay their order and in-memory caches are dropped. `build` is traced once.
    The result has no known length.

    Use `build()` itself once each pass may have a new order and caches may outlive a pass.
    """
    traced = []
    # Each traced function numbers its op seeds from 0, so under a global seed two would shuffle alike.
    skipped_seeds = (tf.compat.v1.random.get_seed(None)[1] or 0) % _SEED_OFFSETS

    def start(_: tf.Tensor) -> tf.data.Dataset:
        for _offset in range(skipped_seeds):
            tf.compat.v1.random.get_seed(None)
        traced.append(build())
        return traced[-1]

    dataset = tf.data.Dataset.from_tensors(0).flat_map(start)
    return with_options_of(traced[-1], dataset)


def fresh_stages(stages: Transformation) -> Transformation:
    """Return a function for `Dataset.apply` whose `stages` start anew for each iterator, as in `fresh`.

    Use `stages` itself once each pass may have a new order and caches may outlive a pass.
    """
    return lambda dataset: fresh(lambda: stages(dataset))


def fresh_shuffle(
    buffer_size: Integer, seed: Integer | None = None, reshuffle_each_iteration: bool | None = None
) -> Transformation:
    """Return a function for `Dataset.apply` that shuffles from the seed's start for each iterator.

    Use `.shuffle(buffer_size, seed)` once each pass may have a new order.
    """
    reshuffles = True if reshuffle_each_iteration is None else reshuffle_each_iteration
    return fresh_stages(lambda dataset: dataset.shuffle(buffer_size, seed, reshuffles))


def sliding_window_batch(
    window_size: Integer,
    stride: Integer | None = None,
    window_shift: Integer | None = None,
    window_stride: Integer = 1,
) -> Transformation:
    """Return a function for `Dataset.apply`, as `tf.contrib.data.sliding_window_batch` did.

    `stride` is the older name of `window_shift`.

    Where an element is one tensor, this is the same as
    `.window(size, shift, window_stride, drop_remainder=True).flat_map(lambda window: window.batch(size))`.
    """
    if stride is not None and window_shift is not None:
        raise ValueError("Cannot specify both `stride` and `window_shift`")
    shift = next(value for value in (stride, window_shift, 1) if value is not None)
    size, shift, step = (tf.cast(value, tf.int64) for value in (window_size, shift, window_stride))

    def apply(dataset: tf.data.Dataset) -> tf.data.Dataset:
        def stack(*windows: Any) -> tf.data.Dataset:
            parts = tf.nest.pack_sequence_as(dataset.element_spec, tf.nest.flatten(windows))
            return tf.data.Dataset.zip(parts).batch(size)

        return dataset.window(size, shift, step, drop_remainder=True).flat_map(stack)

    return apply


def without_read_ahead(dataset: tf.data.Dataset) -> tf.data.Dataset:
    """Make each element only when it is asked for, as TensorFlow 1.15 did.

    Use `dataset` itself once nothing depends on when its functions run, or on how often.
    """
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    if options_of(dataset).experimental_optimization.map_parallelization is None:
        options.experimental_optimization.map_parallelization = False
    return dataset.with_options(options)


def assert_element_shape(expected_shapes: Any) -> Transformation:
    """Return a function for `Dataset.apply`, as `tf.contrib.data.assert_element_shape` did.

    Where an element is one tensor, this is the same as `.map(lambda x: tf.ensure_shape(x, shape))`.
    """

    def check(element: Any, shapes: Any) -> Any:
        if isinstance(element, dict):
            return {key: check(part, shapes[key]) for key, part in element.items()}
        if isinstance(element, tuple):
            parts = map(check, element, shapes)
            return type(element)(*parts) if hasattr(element, "_fields") else tuple(parts)
        return element if tf.TensorShape(shapes).rank is None else tf.ensure_shape(element, shapes)

    # Zipping keeps `map` from spreading a tuple over the parameters.
    return lambda dataset: tf.data.Dataset.zip((dataset,)).map(
        lambda element: check(element, expected_shapes)
    )


def reduce_dataset(dataset: tf.data.Dataset, reducer: tf.data.experimental.Reducer) -> Any:
    """Reduce as `tf.contrib.data.reduce_dataset` did, which never called `finalize_func`.

    To do without it, give the initial state and the reducing function to `Dataset.reduce`.
    """
    return dataset.reduce(reducer.init_func(np.int64(0)), reducer.reduce_func)


def output_types(dataset: Any) -> Any:
    """Return `output_types` of a dataset or iterator. New code reads `.dtype` from `element_spec`."""
    return tf.compat.v1.data.get_output_types(dataset)


def output_shapes(dataset: Any) -> Any:
    """Return `output_shapes` of a dataset or iterator. New code reads `.shape` from `element_spec`."""
    return tf.compat.v1.data.get_output_shapes(dataset)


def output_classes(dataset: Any) -> Any:
    """Return `output_classes` of a dataset or iterator. New code reads `.value_type` from `element_spec`."""
    return tf.compat.v1.data.get_output_classes(dataset)
