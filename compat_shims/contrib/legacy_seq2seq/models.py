"""Encoders joined to decoders. `feed_previous` is a bool, or a tensor that decides in each run."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from compat_shims.contrib.legacy_seq2seq.decoders import (
    Decoded,
    LoopFunction,
    embedded,
    embedding_attention_decoder,
    embedding_rnn_decoder,
    embedding_table,
    extract_argmax_and_embed,
    rnn_decoder,
)
from compat_shims.contrib.rnn.wrappers import EmbeddingWrapper, OutputProjectionWrapper
from compat_shims.namespace.modules import tf1


def basic_rnn_seq2seq(
    encoder_inputs: Sequence[Any],
    decoder_inputs: Sequence[Any],
    cell: Any,
    dtype: tf.DType = tf.float32,
    scope: Any = None,
) -> Decoded:
    with tf1.variable_scope(scope or "basic_rnn_seq2seq"):
        _, state = tf1.nn.static_rnn(copy.deepcopy(cell), encoder_inputs, dtype=dtype)
        return rnn_decoder(decoder_inputs, state, cell)


def tied_rnn_seq2seq(
    encoder_inputs: Sequence[Any],
    decoder_inputs: Sequence[Any],
    cell: Any,
    loop_function: LoopFunction | None = None,
    dtype: tf.DType = tf.float32,
    scope: Any = None,
) -> Decoded:
    """The encoder and the decoder share their variables."""
    shared = scope or "tied_rnn_seq2seq"
    with tf1.variable_scope("combined_tied_rnn_seq2seq") as variables:
        _, state = tf1.nn.static_rnn(cell, encoder_inputs, dtype=dtype, scope=shared)
        variables.reuse_variables()
        return rnn_decoder(decoder_inputs, state, cell, loop_function, shared)


def embedding_rnn_seq2seq(
    encoder_inputs: Sequence[Any],
    decoder_inputs: Sequence[Any],
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: tf.DType | None = None,
    scope: Any = None,
) -> Decoded:
    with tf1.variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, state = _encode(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        cell = _with_logits(cell, num_decoder_symbols, output_projection)
        return _decode(
            feed_previous,
            lambda feed, update: embedding_rnn_decoder(
                decoder_inputs,
                state,
                cell,
                num_decoder_symbols,
                embedding_size,
                output_projection,
                feed,
                update,
            ),
        )


def embedding_tied_rnn_seq2seq(
    encoder_inputs: Sequence[Any],
    decoder_inputs: Sequence[Any],
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_decoder_symbols: int | None = None,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: tf.DType | None = None,
    scope: Any = None,
) -> Decoded:
    with tf1.variable_scope(scope or "embedding_tied_rnn_seq2seq", dtype=dtype) as variables:
        table = embedding_table(num_symbols, embedding_size, output_projection)
        sources, targets = embedded(table, encoder_inputs), embedded(table, decoder_inputs)
        cell = _with_logits(cell, num_decoder_symbols or num_symbols, output_projection)

        def decode(feed: bool, update: bool) -> Decoded:
            loop_function = extract_argmax_and_embed(table, output_projection, update) if feed else None
            return tied_rnn_seq2seq(sources, targets, cell, loop_function, variables.dtype)

        return _decode(feed_previous, decode)


def embedding_attention_seq2seq(
    encoder_inputs: Sequence[Any],
    decoder_inputs: Sequence[Any],
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: tf.DType | None = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    with tf1.variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        outputs, state = _encode(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        memory, cell = tf.stack(outputs, 1), _with_logits(cell, num_decoder_symbols, output_projection)
        return _decode(
            feed_previous,
            lambda feed, update: embedding_attention_decoder(
                decoder_inputs,
                state,
                memory,
                cell,
                num_decoder_symbols,
                embedding_size,
                num_heads,
                output_projection=output_projection,
                feed_previous=feed,
                update_embedding_for_previous=update,
                initial_state_attention=initial_state_attention,
            ),
        )


def one2many_rnn_seq2seq(
    encoder_inputs: Sequence[Any],
    decoder_inputs_dict: Mapping[Any, Sequence[Any]],
    enc_cell: Any,
    dec_cells_dict: Mapping[Any, Any],
    num_encoder_symbols: int,
    num_decoder_symbols_dict: Mapping[Any, int],
    embedding_size: int,
    feed_previous: Any = False,
    dtype: tf.DType | None = None,
    scope: Any = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Run several decoders from one encoder. Return their outputs and their states, by name."""
    if set(dec_cells_dict) != set(decoder_inputs_dict):
        raise ValueError("dec_cells_dict and decoder_inputs_dict must have the same keys.")

    def decode(name: Any) -> Decoded:
        inputs, symbols = decoder_inputs_dict[name], num_decoder_symbols_dict[name]
        cell = OutputProjectionWrapper(dec_cells_dict[name], symbols)
        with tf1.variable_scope(f"one2many_decoder_{name}"):
            return _decode(
                feed_previous,
                lambda feed, _: embedding_rnn_decoder(
                    inputs, state, cell, symbols, embedding_size, None, feed
                ),
            )

    outputs, states = {}, {}
    with tf1.variable_scope(scope or "one2many_rnn_seq2seq", dtype=dtype):
        _, state = _encode(enc_cell, encoder_inputs, num_encoder_symbols, embedding_size)
        for name in decoder_inputs_dict:
            outputs[name], states[name] = decode(name)
    return outputs, states


def _encode(cell: Any, ids: Sequence[Any], symbols: int, embedding_size: int) -> Any:
    cell = EmbeddingWrapper(cell, symbols, embedding_size)
    return tf1.nn.static_rnn(cell, ids, dtype=tf1.get_variable_scope().dtype)


def _with_logits(cell: Any, symbols: int, output_projection: Any) -> Any:
    """A caller that has its own projection gets the cell's outputs as they are."""
    return OutputProjectionWrapper(cell, symbols) if output_projection is None else cell


def _decode(feed_previous: Any, decode: Callable[[bool, bool], Decoded]) -> Decoded:
    """Call `decode` with whether to feed outputs back, and whether that trains the embedding."""
    if not tf.is_tensor(feed_previous):
        return decode(bool(feed_previous), True)

    def branch(feed: bool, reuse: bool | None) -> Decoded:
        with tf1.variable_scope(tf1.get_variable_scope(), reuse=reuse):
            return decode(feed, False)

    outputs, state = tf1.cond(
        feed_previous, lambda: branch(True, None), lambda: branch(False, True), strict=True
    )
    return outputs, state
