"""A dataset of what a Python generator yields, at the speed that it had in TensorFlow 1.15 or above."""

import itertools
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from compat_shims.data.inline import for_ever, map_inline, seen_as


def from_generator(
    generator: Callable[..., Iterable[Any]],
    output_types: Any,
    output_shapes: Any = None,
    args: Sequence[Any] | None = None,
) -> tf.data.Dataset:
    """Return what `Dataset.from_generator` does. TensorFlow 2 takes far longer to check each element.

    Use `Dataset.from_generator` where making an element takes much longer than 100 microseconds.
    """
    spec = _element_spec(output_types, output_shapes)
    flat_spec, to_arrays = tf.nest.flatten(spec), _converter(spec)
    passes: dict[int, Callable[[], Iterator[Any]]] = {}
    numbers = itertools.count()

    def one_pass(*arguments: Any) -> Iterator[int]:
        """TensorFlow closes this with its iterator, which lets go of the user's generator."""
        number = next(numbers)
        passes[number] = cache(lambda: iter(generator(*arguments)))
        try:
            yield number
        finally:
            del passes[number]

    def next_arrays(number: np.ndarray) -> list[np.ndarray]:
        return to_arrays(next(passes[int(number)]()))

    def next_tensors(number: tf.Tensor) -> list[tf.Tensor]:
        dtypes = [part.dtype for part in flat_spec]
        return list(tf.nest.flatten(tf.numpy_function(next_arrays, [number], dtypes)))

    def elements(number: tf.Tensor) -> tf.data.Dataset:
        return seen_as(map_inline(for_ever((number,)), next_tensors), spec)

    started = tf.data.Dataset.from_generator(
        one_pass, args=args, output_signature=tf.TensorSpec([], tf.int64)
    )
    return started.flat_map(tf.autograph.experimental.do_not_convert(elements))


def _element_spec(types: Any, shapes: Any) -> Any:
    if isinstance(types, Mapping):
        specs = {key: _element_spec(part, shapes and shapes[key]) for key, part in types.items()}
        return OrderedDict(specs) if isinstance(types, OrderedDict) else specs
    if isinstance(types, tuple):
        parts = map(_element_spec, types, shapes or itertools.repeat(None))
        return type(types)(*parts) if hasattr(types, "_fields") else tuple(parts)
    return tf.TensorSpec(shapes, types)


def _converter(spec: Any) -> Callable[[Any], list[np.ndarray]]:
    """Return a function from a yielded value to its arrays. The structure is looked into only once."""
    if isinstance(spec, tf.TensorSpec):
        return _array_converter(spec)
    keys = sorted(spec) if isinstance(spec, Mapping) else range(len(spec))
    kind = Mapping if isinstance(spec, Mapping) else tuple
    parts = [(key, _converter(spec[key])) for key in keys]

    def convert(value: Any) -> list[np.ndarray]:
        if not isinstance(value, kind) or len(value) != len(parts):
            raise TypeError(f"`generator` yielded {value}, which does not have the structure of {spec}.")
        return [array for key, convert_part in parts for array in convert_part(value[key])]

    return convert


def _array_converter(spec: tf.TensorSpec) -> Callable[[Any], list[np.ndarray]]:
    dtype = spec.dtype.as_numpy_dtype
    rank = spec.shape.rank
    known_sizes = [(axis, size) for axis, size in enumerate(spec.shape if rank else ()) if size is not None]

    def convert(value: Any) -> list[np.ndarray]:
        try:
            array = np.asarray(value, dtype, order="C")
        except OverflowError:
            # NumPy 1 let a Python integer wrap round.
            array = np.asarray(value).astype(dtype)
        has_other_rank = rank is not None and rank != array.ndim
        if has_other_rank or (known_sizes and any(array.shape[axis] != size for axis, size in known_sizes)):
            raise TypeError(f"`generator` yielded the shape {array.shape} where {spec.shape} was expected.")
        return [array]

    return convert
