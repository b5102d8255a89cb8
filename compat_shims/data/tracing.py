"""Functions that are built once and run many times, as the ops of a TF1 graph were."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import tensorflow as tf

from compat_shims.data.feeds import check_feed_shape, eager_scope, fed

__all__ = ["traced"]


def traced(*specs: Any) -> Callable[[Callable[..., Any]], "Traced"]:
    """Return a decorator that traces a function at once, with one structure of specs for each parameter.

    Python values are bound where the function is defined, and static shapes are those of the specs.
    A call runs only the ops that its results depend on, as a TF1 run did.
    Remove it wherever the function gives the same results when it is called eagerly.
    """
    return lambda function: Traced(function, specs)


class Traced:
    """A traced function. It converts and checks NumPy and Python arguments as a feed did."""

    def __init__(self, function: Callable[..., Any], specs: tuple[Any, ...]) -> None:
        functools.update_wrapper(self, function)
        self._specs = specs

        def flat_function(*parts: tf.Tensor) -> list[tf.Tensor]:
            result = function(*element_of(specs, parts))
            outputs = tf.nest.map_structure(_as_output, result)
            # TensorFlow 2.22 frees a dataset's Python functions with the object of the stage that got them.
            self._datasets = _datasets_in(outputs)
            self.output_spec: Any = tf.nest.map_structure(_spec_of, outputs)
            """The specs of what the function returns, in the same structure."""
            ops = [part for part in tf.nest.flatten(result) if isinstance(part, tf.Operation)]
            # An op runs only if a tensor waits for it, also where nothing else is returned.
            with tf.control_dependencies(ops):
                return [tf.identity(part) for part in dense_leaves(outputs) or [True]]

        with eager_scope():
            self._function = tf.compat.v1.wrap_function(flat_function, dense_leaves(specs))

    @tf.autograph.experimental.do_not_convert  # type: ignore[untyped-decorator]
    def __call__(self, *arguments: Any) -> Any:
        pairs = list(paired(self._specs, arguments))
        in_graph = any(map(tf.is_symbolic_tensor, dense_leaves(arguments)))
        with contextlib.nullcontext() if in_graph else eager_scope():
            outputs = self._function(*dense_leaves([_as_argument(*pair) for pair in pairs]))
            result = element_of(self.output_spec, outputs)
        if self._datasets:
            for dataset in _datasets_in(result):
                dataset._traced_datasets = self._datasets
        return result


def dense_leaves(structure: Any) -> list[Any]:
    """Return the dense tensors that make up an element, or their specs."""
    return [leaf for leaf in tf.nest.flatten(structure, expand_composites=True) if leaf is not None]


def element_of(structure: Any, tensors: Iterable[tf.Tensor]) -> Any:
    """Return the element that is made up of these dense tensors, given its spec or another like it."""
    remaining, leaves = iter(tensors), tf.nest.flatten(structure, expand_composites=True)
    parts = [None if leaf is None else next(remaining) for leaf in leaves]
    return tf.nest.pack_sequence_as(structure, parts, expand_composites=True)


def paired(structure: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """Pair each leaf of a structure with its part of a value, in `tf.nest`'s order. A part may be a list."""
    if isinstance(structure, Mapping):
        if not isinstance(value, Mapping) or set(value) != set(structure):
            raise ValueError(f"Expected a dict with the keys {list(structure)}, but got {value!r}")
        for key in sorted(structure):
            yield from paired(structure[key], value[key])
    elif isinstance(structure, (tuple, list)):
        if not isinstance(value, (tuple, list)) or len(value) != len(structure):
            raise ValueError(f"Expected {len(structure)} values, for {structure}, but got {value!r}")
        for inner, part in zip(structure, value, strict=True):
            yield from paired(inner, part)
    elif tf.nest.is_nested(structure):
        yield from zip(tf.nest.flatten(structure), tf.nest.flatten(value), strict=True)
    else:
        yield structure, value


def _datasets_in(structure: Any) -> list[Any]:
    return [part for part in tf.nest.flatten(structure) if isinstance(part, tf.data.Dataset)]


def _as_output(value: Any) -> Any:
    if value is None or isinstance(value, tf.Operation):
        return None
    if isinstance(value, (tf.SparseTensor, tf.RaggedTensor, tf.data.Dataset)):
        return value
    return tf.convert_to_tensor(value)


def _spec_of(output: Any) -> Any:
    return None if output is None else tf.type_spec_from_value(output)


def _as_argument(spec: Any, value: Any) -> Any:
    if isinstance(spec, tf.SparseTensorSpec) and not isinstance(value, tf.SparseTensor):
        indices, values, shape = value
        return tf.SparseTensor(fed(indices, tf.int64), fed(values, spec.dtype), fed(shape, tf.int64))
    if isinstance(value, tf.compat.v1.ragged.RaggedTensorValue):
        return tf.RaggedTensor.from_nested_row_splits(
            fed(value.flat_values, spec.dtype), value.nested_row_splits
        )
    if not isinstance(spec, tf.TensorSpec):
        return value
    if tf.is_symbolic_tensor(value):
        value = tf.cast(value, spec.dtype)
        return value if value.shape.is_subtype_of(spec.shape) else tf.ensure_shape(value, spec.shape)
    if isinstance(value, tf.Tensor) and value.dtype == spec.dtype:
        check_feed_shape(tuple(value.shape), spec.shape, spec.name or "Placeholder:0")
        return value
    return fed(value, spec.dtype, spec.shape)
