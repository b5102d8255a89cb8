"""Bidirectional layers, each of which reads both directions of the one below."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from compat_shims.namespace.modules import tf1

# The top layer's outputs, and each layer's final state forwards and backwards.
_Result = tuple[Any, tuple[Any, ...], tuple[Any, ...]]


def stack_bidirectional_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Any,
    initial_states_fw: Sequence[Any] | None = None,
    initial_states_bw: Sequence[Any] | None = None,
    dtype: tf.DType | None = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> _Result:
    def layer(below: Any, **parts: Any) -> Any:
        return tf1.nn.static_bidirectional_rnn(
            inputs=below,
            dtype=dtype,
            sequence_length=sequence_length,
            scope=tf1.get_variable_scope(),
            **parts,
        )

    return _stack(layer, inputs, scope, cells_fw, cells_bw, initial_states_fw, initial_states_bw)


def stack_bidirectional_dynamic_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Any,
    initial_states_fw: Sequence[Any] | None = None,
    initial_states_bw: Sequence[Any] | None = None,
    dtype: tf.DType | None = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> _Result:
    def layer(below: Any, **parts: Any) -> Any:
        outputs, states = tf1.nn.bidirectional_dynamic_rnn(
            inputs=below,
            dtype=dtype,
            sequence_length=sequence_length,
            parallel_iterations=parallel_iterations,
            time_major=time_major,
            swap_memory=swap_memory,
            **parts,
        )
        return tf.concat(outputs, 2), *states

    return _stack(layer, inputs, scope, cells_fw, cells_bw, initial_states_fw, initial_states_bw)


def _stack(
    layer: Callable[..., Any],
    inputs: Any,
    scope: Any,
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    states_fw: Sequence[Any] | None,
    states_bw: Sequence[Any] | None,
) -> _Result:
    count = len(cells_fw)
    forward, backward = (count * [None] if given is None else list(given) for given in (states_fw, states_bw))
    if not count or {len(cells_bw), len(forward), len(backward)} != {count}:
        raise ValueError("Pass one or more layers, with a cell and any initial state in each direction.")
    with tf1.variable_scope(scope or "stack_bidirectional_rnn"):
        for level in range(count):
            with tf1.variable_scope(f"cell_{level}"):
                inputs, forward[level], backward[level] = layer(
                    inputs,
                    cell_fw=cells_fw[level],
                    cell_bw=cells_bw[level],
                    initial_state_fw=forward[level],
                    initial_state_bw=backward[level],
                )
    return inputs, tuple(forward), tuple(backward)
