"""The placeholders that stand for one element of a dataset."""

import sys
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from compat_shims import internals, usage
from compat_shims.data.tracing import dense_leaves, element_of, paired
from compat_shims.scopes.decorators import Scope
from compat_shims.steps.feeds import dense_parts

if TYPE_CHECKING:
    from compat_shims.steps.feeders import Feeder

# A collection whose key is not a string is never exported.
GROUPS = ("compat_shims_input_groups",)


def inputs(element_spec: Any) -> Any:
    """Return tensors in the default graph for one element, as `get_next()` did. Build the model on them.

    Each call makes an input group, and a step that depends on the group takes one batch for it.
    """
    usage.record("inputs", sys._getframe(1))
    return InputGroup(element_spec).tensors


class InputGroup:
    """Plain placeholders for one element, and the `Feeder` that fills them, if there is one."""

    def __init__(self, element_spec: Any, feeder: "Feeder | None" = None, name: str | None = None) -> None:
        self.element_spec, self.feeder = element_spec, feeder
        specs = dense_specs(element_spec)
        with Scope(graph_scope=True), tf.compat.v1.name_scope(name or "inputs"), tf.device(None):
            with tf.control_dependencies(None):
                self.placeholders = [tf.compat.v1.placeholder(spec.dtype, spec.shape) for spec in specs]
            # A run returns a fed placeholder's own value, not a writable array or a scalar.
            self.tensors = element_of(element_spec, map(tf.identity, self.placeholders))
            """What `get_next()` would return. Build the model on this."""
            tf.compat.v1.add_to_collection(GROUPS, self)
        self._is_flat = type(element_spec) is tuple and all(
            isinstance(spec, tf.TensorSpec) for spec in element_spec
        )

    def values(self, batch: Any) -> Any:
        """Return one value for each placeholder, from an eager element or NumPy values of its structure."""
        if self._is_flat and type(batch) is tuple and len(batch) == len(self.placeholders):
            return batch
        values = [
            part for spec, value in paired(self.element_spec, batch) for part in dense_parts(spec, value)
        ]
        if len(values) != len(self.placeholders):
            raise ValueError(f"Expected an element of {self.element_spec}, but got {len(values)} tensors.")
        return values


def dense_specs(element_spec: Any) -> list[tf.TensorSpec]:
    """Return the specs of the dense tensors that make up an element."""
    specs = dense_leaves(element_spec)
    if not all(isinstance(spec, tf.TensorSpec) for spec in specs):
        raise TypeError(f"Expected the element_spec of a dataset, not {element_spec!r}")
    if any(spec.dtype in (tf.variant, tf.resource) for spec in specs):
        raise TypeError("A nested dataset or a handle cannot be fed to a graph. Use graph_iterator.")
    return specs


class Inputs(InputGroup):
    """An input group that any session can be fed.

    Unlike `get_next()`, its `tensors` do not advance: two runs with one feed see one batch.
    Pass the batch to the model itself once that runs eagerly.
    """

    def __init__(self, element_spec: Any) -> None:
        usage.record("Inputs", sys._getframe(1))
        super().__init__(element_spec)

    def feed(self, batch: Any) -> dict[Any, Any]:
        """Return a `feed_dict` that gives `tensors` the values of one element, without copying them."""
        return {
            placeholder: internals.array_view(value) if isinstance(value, tf.Tensor) else value
            for placeholder, value in zip(self.placeholders, self.values(batch), strict=True)
        }
