"""The cell that lets another cell attend to one or more memories."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims.contrib.rnn.base import (
    RNNCell,
    Step,
    depth,
    joined,
    require_cell,
    size_of,
    zero_state_tensors,
)
from compat_shims.contrib.rnn.scores import weighted_sum
from compat_shims.contrib.seq2seq.attention import AttentionMechanism, projection
from compat_shims.namespace.modules import tf1

_BATCH_MISMATCH = (
    "The decoder and the attention's memory have different batch sizes. For beam search, pass the memory, "
    "its lengths and the initial state through tile_batch, and give zero_state batch_size * beam_width."
)


class AttentionWrapperState(NamedTuple):
    """With a list of mechanisms, the last three fields are tuples that have an item for each."""

    cell_state: Any
    attention: Any
    time: Any
    alignments: Any
    alignment_history: Any
    attention_state: Any

    def clone(self, **kwargs: Any) -> Any:
        """Replace fields by others of the same structure and shapes."""
        return tf.nest.map_structure(_shaped_like, self, self._replace(**kwargs))


def _shaped_like(old: Any, new: Any) -> Any:
    if new is old or not (isinstance(old, tf.Tensor) and isinstance(new, tf.Tensor)):
        return new
    if old.shape.is_fully_defined():
        return tf.ensure_shape(new, old.shape)
    old.shape.assert_is_compatible_with(new.shape)
    check = tf1.assert_equal(tf.shape(old), tf.shape(new), message="A cloned state must keep its shape.")
    with tf.control_dependencies([check]):
        return tf.identity(new)


def compute_attention(
    attention_mechanism: Any, cell_output: tf.Tensor, attention_state: Any, attention_layer: Any
) -> tuple[tf.Tensor, tf.Tensor, Any]:
    """Return the attention vector, the alignments, and the mechanism's next state."""
    alignments, attention_state = attention_mechanism(cell_output, state=attention_state)
    context = weighted_sum(alignments, attention_mechanism.values)
    attention = context if attention_layer is None else attention_layer(joined([cell_output, context]))
    return attention, alignments, attention_state


class AttentionWrapper(RNNCell):  # type: ignore[misc]
    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Callable[[Any, tf.Tensor], Any] | None = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: str | None = None,
        attention_layer: Any = None,
        attention_fn: Callable[..., Any] | None = None,
        dtype: tf.DType | None = None,
    ) -> None:
        super().__init__(name=name, dtype=dtype)
        require_cell(cell)
        mechanisms = _as_tuple(attention_mechanism)
        if not all(isinstance(mechanism, AttentionMechanism) for mechanism in mechanisms):
            raise TypeError(f"Expected an AttentionMechanism or a list of them, not {attention_mechanism!r}.")
        if cell_input_fn is not None and not callable(cell_input_fn):
            raise TypeError(f"cell_input_fn must be callable, not {cell_input_fn!r}.")
        self._cell, self._attention_mechanisms = cell, mechanisms
        self._is_multi = isinstance(attention_mechanism, list | tuple)
        self._cell_input_fn = cell_input_fn or (lambda inputs, attention: tf.concat([inputs, attention], -1))
        self._attention_fn = attention_fn or compute_attention
        self._output_attention, self._alignment_history = output_attention, alignment_history
        self._attention_layers, self._attention_layer_size = self._layers(
            attention_layer_size, attention_layer
        )
        self._initial_cell_state = None
        if initial_cell_state is not None:
            batch_size = size_of(tf.nest.flatten(initial_cell_state)[-1], 0)
            self._initial_cell_state = self._checked(initial_cell_state, batch_size)

    def _layers(self, sizes: Any, layers: Any) -> tuple[tuple[Any, ...] | None, int]:
        """Return the layer behind each mechanism, if there are any, and the size of the joined results."""
        mechanisms = self._attention_mechanisms
        if sizes is None and layers is None:
            return None, sum(depth(mechanism.values.shape) for mechanism in mechanisms)
        if sizes is not None and layers is not None:
            raise ValueError("Pass either attention_layer_size or attention_layer.")
        given = _as_tuple(layers if sizes is None else sizes)
        if len(given) != len(mechanisms):
            raise ValueError(f"There are {len(mechanisms)} mechanisms, but {len(given)} attention layers.")
        pairs = zip(given, mechanisms, strict=True)
        if sizes is not None:
            return tuple(projection(size, "attention_layer", each.dtype) for size, each in pairs), sum(given)
        query_size = self._cell.output_size
        shapes = (
            layer.compute_output_shape([None, query_size + depth(each.values.shape)]) for layer, each in pairs
        )
        return given, sum(map(depth, shapes))

    @property
    def output_size(self) -> Any:
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self) -> AttentionWrapperState:
        sizes = [mechanism.alignments_size for mechanism in self._attention_mechanisms]
        return AttentionWrapperState(
            self._cell.state_size,
            self._attention_layer_size,
            tf.TensorShape([]),
            self._item_or_tuple(sizes),
            self._item_or_tuple(size if self._alignment_history else () for size in sizes),
            self._item_or_tuple(mechanism.state_size for mechanism in self._attention_mechanisms),
        )

    def zero_state(self, batch_size: Any, dtype: tf.DType) -> AttentionWrapperState:
        def history(alignments: tf.Tensor) -> Any:
            if not self._alignment_history:
                return ()
            return tf.TensorArray(dtype, size=0, dynamic_size=True, element_shape=alignments.shape)

        mechanisms = self._attention_mechanisms
        with tf1.name_scope(f"{type(self).__name__}ZeroState"):
            cell_state = self._initial_cell_state
            if cell_state is None:
                cell_state = self._cell.get_initial_state(batch_size=batch_size, dtype=dtype)
            alignments = [mechanism.initial_alignments(batch_size, dtype) for mechanism in mechanisms]
            return AttentionWrapperState(
                self._checked(cell_state, batch_size),
                zero_state_tensors(self._attention_layer_size, batch_size, dtype),
                tf.zeros([], tf.int32),
                self._item_or_tuple(alignments),
                self._item_or_tuple(map(history, alignments)),
                self._item_or_tuple(mechanism.initial_state(batch_size, dtype) for mechanism in mechanisms),
            )

    def call(self, inputs: Any, state: AttentionWrapperState) -> Step:
        if not isinstance(state, AttentionWrapperState):
            raise TypeError(
                f"The state must be an AttentionWrapperState, not {type(state).__name__}. "
                "Start from zero_state(batch_size, dtype).clone(cell_state=...)."
            )
        query, cell_state = self._cell(self._cell_input_fn(inputs, state.attention), state.cell_state)
        results = [
            self._attention_fn(mechanism, query, previous, layer)
            for mechanism, previous, layer in zip(
                self._attention_mechanisms,
                state.attention_state if self._is_multi else [state.attention_state],
                self._attention_layers or [None for _ in self._attention_mechanisms],
                strict=True,
            )
        ]
        attentions, alignments, attention_states = zip(*results, strict=True)
        attention, history = joined(attentions), state.alignment_history
        if self._alignment_history:
            history = tf.nest.map_structure(
                lambda array, row: array.write(state.time, row), history, self._item_or_tuple(alignments)
            )
        next_state = AttentionWrapperState(
            cell_state,
            attention,
            state.time + 1,
            self._item_or_tuple(alignments),
            history,
            self._item_or_tuple(attention_states),
        )
        return attention if self._output_attention else query, next_state

    def _item_or_tuple(self, seq: Iterable[Any]) -> Any:
        return tuple(seq) if self._is_multi else next(iter(seq))

    def _batch_size_checks(self, batch_size: Any, error_message: str) -> list[Any]:
        sizes = (mechanism.batch_size for mechanism in self._attention_mechanisms)
        return [tf1.assert_equal(batch_size, size, message=error_message) for size in sizes]

    def _checked(self, tensors: Any, batch_size: Any) -> Any:
        with tf.control_dependencies(self._batch_size_checks(batch_size, _BATCH_MISMATCH)):
            return tf.nest.map_structure(tf.identity, tensors)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)
