"""Decoders. Each returns a list of outputs and the final state."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tensorflow as tf

from compat_shims.contrib.rnn.base import Step, depth, joined, linear
from compat_shims.contrib.rnn.scores import additive_scores, weighted_sum
from compat_shims.namespace.modules import tf1

# Makes the input of a step from the output before it and the number of the step.
LoopFunction = Callable[[tf.Tensor, int], tf.Tensor]
Decoded = tuple[list[tf.Tensor], Any]


def rnn_decoder(
    decoder_inputs: Iterable[Any],
    initial_state: Any,
    cell: Callable[[Any, Any], Step],
    loop_function: LoopFunction | None = None,
    scope: Any = None,
) -> Decoded:
    with tf1.variable_scope(scope or "rnn_decoder"):
        return _unroll(cell, decoder_inputs, initial_state, loop_function)


def _unroll(
    step: Callable[[Any, Any], Step], inputs: Iterable[Any], state: Any, loop_function: LoopFunction | None
) -> Decoded:
    outputs: list[tf.Tensor] = []
    for batch in inputs:
        if outputs:
            tf1.get_variable_scope().reuse_variables()
            if loop_function is not None:
                with tf1.variable_scope("loop_function"):
                    batch = loop_function(outputs[-1], len(outputs))
        output, state = step(batch, state)
        outputs.append(output)
    return outputs, state


def attention_decoder(
    decoder_inputs: Sequence[tf.Tensor],
    initial_state: Any,
    attention_states: tf.Tensor,
    cell: Any,
    output_size: int | None = None,
    num_heads: int = 1,
    loop_function: LoopFunction | None = None,
    dtype: tf.DType | None = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """Decode with additive attention over `attention_states`, which are `[batch, time, depth]`."""
    if not decoder_inputs or num_heads < 1:
        raise ValueError("attention_decoder needs at least one input and one head.")
    size = depth(attention_states.shape)
    with tf1.variable_scope(scope or "attention_decoder", dtype=dtype) as variables:
        dtype = variables.dtype
        heads = [_head(index, attention_states) for index in range(num_heads)]

        def attend(state: Any, reuse: bool | None) -> list[tf.Tensor]:
            with tf1.variable_scope(tf1.get_variable_scope(), reuse=reuse):
                return [head(joined(state)) for head in heads]

        def step(batch: tf.Tensor, carried: Any) -> Step:
            state, contexts = carried
            output, state = cell(linear([tf.cast(batch, dtype), *contexts], depth(batch.shape), True), state)
            contexts = attend(state, reuse=initial_state_attention or None)
            with tf1.variable_scope("AttnOutputProjection"):
                output = linear([tf.cast(output, dtype), *contexts], output_size or cell.output_size, True)
            return output, (state, contexts)

        if initial_state_attention:
            contexts = attend(initial_state, reuse=None)
        else:
            contexts = [tf.zeros([tf.shape(decoder_inputs[0])[0], size], dtype) for _ in heads]
        outputs, (state, _) = _unroll(step, decoder_inputs, (initial_state, contexts), loop_function)
    return outputs, state


def _head(index: int, memory: tf.Tensor) -> Callable[[tf.Tensor], tf.Tensor]:
    """Return a function from a query to its context."""
    size = depth(memory.shape)
    keys = tf.tensordot(memory, tf.squeeze(tf1.get_variable(f"AttnW_{index}", [1, 1, size, size]), [0, 1]), 1)
    direction = tf1.get_variable(f"AttnV_{index}", [size])

    def attend(query: tf.Tensor) -> tf.Tensor:
        with tf1.variable_scope(f"Attention_{index}"):
            scores = additive_scores(tf.cast(linear(query, size, True), keys.dtype), keys, direction)
            return weighted_sum(tf.cast(tf.nn.softmax(tf.cast(scores, tf.float32)), keys.dtype), memory)

    return attend


def embedding_rnn_decoder(
    decoder_inputs: Sequence[Any],
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> Decoded:
    with tf1.variable_scope(scope or "embedding_rnn_decoder"):
        table = embedding_table(num_symbols, embedding_size, output_projection)
        feed = extract_argmax_and_embed(table, output_projection, update_embedding_for_previous)
        return rnn_decoder(
            embedded(table, decoder_inputs), initial_state, cell, feed if feed_previous else None
        )


def embedding_attention_decoder(
    decoder_inputs: Sequence[Any],
    initial_state: Any,
    attention_states: tf.Tensor,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: int | None = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: tf.DType | None = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    with tf1.variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        table = embedding_table(num_symbols, embedding_size, output_projection)
        feed = extract_argmax_and_embed(table, output_projection, update_embedding_for_previous)
        return attention_decoder(
            embedded(table, decoder_inputs),
            initial_state,
            attention_states,
            cell,
            output_size,
            num_heads,
            feed if feed_previous else None,
            initial_state_attention=initial_state_attention,
        )


def embedding_table(num_symbols: int, embedding_size: int, output_projection: Any) -> Any:
    if output_projection is not None:
        for part in output_projection:
            if depth(tf.convert_to_tensor(part).shape) != num_symbols:
                raise ValueError(f"The kernel and bias of output_projection must have {num_symbols} columns.")
    return tf1.get_variable("embedding", [num_symbols, embedding_size])


def embedded(table: Any, steps: Iterable[Any]) -> list[tf.Tensor]:
    return [tf1.nn.embedding_lookup(table, ids) for ids in steps]


def extract_argmax_and_embed(
    embedding: Any, output_projection: Any = None, update_embedding: bool = True
) -> LoopFunction:
    """Return the loop function of greedy decoding."""

    def feed_best(output: tf.Tensor, _step: int) -> tf.Tensor:
        logits = output if output_projection is None else tf1.nn.xw_plus_b(output, *output_projection)
        rows = tf1.nn.embedding_lookup(embedding, tf.argmax(logits, 1))
        return rows if update_embedding else tf.stop_gradient(rows)

    return feed_best
