"""Beam search. The cell sees `[batch * beam, ...]`, and everything else is `[batch, beam, ...]`."""

import math
from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims.contrib.rnn.base import size_of
from compat_shims.contrib.seq2seq.beams import gather_tree, gather_tree_from_array, regroup
from compat_shims.contrib.seq2seq.decoding import CellDecoder
from compat_shims.contrib.seq2seq.helpers import as_lookup, tensor_of_rank, unless_all
from compat_shims.contrib.seq2seq.wrapper import AttentionWrapperState
from compat_shims.namespace.modules import tf1


class BeamSearchDecoderState(NamedTuple):
    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any


class BeamSearchDecoderOutput(NamedTuple):
    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    predicted_ids: Any
    beam_search_decoder_output: Any


class BeamSearchDecoder(CellDecoder):
    """Keeps the `beam_width` best sequences. The initial state must have been through `tile_batch`."""

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        super().__init__(cell, output_layer)
        self._beam_width, self._reorder_tensor_arrays = beam_width, reorder_tensor_arrays
        self._length_penalty_weight = length_penalty_weight
        self._coverage_penalty_weight = coverage_penalty_weight
        self._embedding_fn = as_lookup(embedding)
        self._end_token = tensor_of_rank(end_token, "end_token", 0, tf.int32)
        start_tokens = tensor_of_rank(start_tokens, "start_tokens", 1, tf.int32)
        self._batch_size = tf.size(start_tokens)
        self._start_tokens = tf.tile(tf.expand_dims(start_tokens, 1), [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)
        self._initial_cell_state = self._map_state(self._maybe_split_batch_beams, initial_state)
        # The beams start out equal, so all but the first are dead.
        self._finished = tf.zeros_like(self._start_tokens) < tf.range(beam_width)

    @property
    def batch_size(self) -> Any:
        return self._batch_size

    @property
    def tracks_own_finished(self) -> bool:
        return True

    @property
    def output_size(self) -> BeamSearchDecoderOutput:
        size = tf.TensorShape([self._beam_width])
        return BeamSearchDecoderOutput(size, size, size)

    @property
    def output_dtype(self) -> BeamSearchDecoderOutput:
        return BeamSearchDecoderOutput(tf.nest.flatten(self._initial_cell_state)[0].dtype, tf.int32, tf.int32)

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        cell_state, finished = self._initial_cell_state, self._finished
        zeros = tf.zeros_like(finished, self.output_dtype.scores)
        coverage = () if _is_zero(self._coverage_penalty_weight) else _mean_alignments(cell_state)
        log_probs, lengths = tf.where(finished, zeros - math.inf, zeros), tf.zeros_like(finished, tf.int64)
        state = BeamSearchDecoderState(cell_state, log_probs, finished, lengths, coverage)
        return finished, self._start_inputs, state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, Any, Any, Any]:
        with tf1.name_scope(name, "BeamSearchDecoderStep"):
            outputs, cell_state = self._cell(
                tf.nest.map_structure(self._merge_batch_beams, inputs),
                self._map_state(self._maybe_merge_batch_beams, state.cell_state),
            )
            outputs = tf.nest.map_structure(self._split_batch_beams, outputs)
            chosen, state = beam_search_step(
                time,
                outputs if self._output_layer is None else self._output_layer(outputs),
                self._map_state(self._maybe_split_batch_beams, cell_state),
                state,
                self._batch_size,
                self._beam_width,
                self._end_token,
                self._length_penalty_weight,
                self._coverage_penalty_weight,
            )
            ids = chosen.predicted_ids
            inputs = unless_all(state.finished, self._start_inputs, lambda: self._embedding_fn(ids))
        return chosen, state, inputs, state.finished

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        parents, lengths = outputs.parent_ids, final_state.lengths

        def reorder(part: Any) -> Any:
            return gather_tree_from_array(part.stack(), parents, lengths) if self._is_sortable(part) else part

        ids = gather_tree(outputs.predicted_ids, parents, tf.reduce_max(lengths, 1), self._end_token)
        if self._reorder_tensor_arrays:
            cell_state = tf.nest.map_structure(reorder, final_state.cell_state)
            final_state = final_state._replace(cell_state=cell_state)
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state

    def _is_sortable(self, part: Any) -> bool:
        """Tell whether 1.15 made a sorted tensor of this part of the state. Callers stack the others."""
        if not isinstance(part, tf.TensorArray) or not part.element_shape.rank:
            return False
        rows, columns = [*part.element_shape.as_list(), None][:2]
        batch, beams = tf.get_static_value(self._batch_size), self._beam_width
        if batch is None or rows is None:
            return True
        return bool(rows == batch * beams and (columns is None or (rows, columns) == (batch, beams)))

    def _map_state(self, reshape: Any, cell_state: Any) -> Any:
        return tf.nest.map_structure(reshape, cell_state, self._cell.state_size)

    def _merge_batch_beams(self, t: tf.Tensor, s: Any = None) -> tf.Tensor:
        batch, beams = tf.get_static_value(self._batch_size), self._beam_width
        merged = regroup(t, 2, [self._batch_size * beams], [None if batch is None else batch * beams])
        return _with_row_shape(merged, 1, s)

    def _split_batch_beams(self, t: tf.Tensor, s: Any = None) -> tf.Tensor:
        batch, beams = tf.get_static_value(self._batch_size), self._beam_width
        rows = tf.compat.dimension_value(t.shape[0])
        if batch is not None and rows not in (None, batch * beams):
            raise ValueError(
                f"Expected {batch} * {beams} rows, not {rows}. Pass the state through tile_batch."
            )
        return _with_row_shape(regroup(t, 1, [self._batch_size, beams], [batch, beams]), 2, s)

    def _maybe_merge_batch_beams(self, t: Any, s: Any) -> Any:
        return self._merge_batch_beams(t, s) if _has_axes(t, 2) else t

    def _maybe_split_batch_beams(self, t: Any, s: Any) -> Any:
        return self._split_batch_beams(t, s) if _has_axes(t, 1) else t


def beam_search_step(
    time: Any,
    logits: tf.Tensor,
    next_cell_state: Any,
    beam_state: BeamSearchDecoderState,
    batch_size: Any,
    beam_width: int,
    end_token: Any,
    length_penalty_weight: Any,
    coverage_penalty_weight: Any,
) -> tuple[BeamSearchDecoderOutput, BeamSearchDecoderState]:
    """Extend each beam by each word, and keep the best of these candidates."""
    words, dtype = size_of(logits, 2), logits.dtype
    is_end, is_live = tf.equal(tf.range(words), end_token), ~beam_state.finished
    # A finished beam can only repeat the end token, which costs nothing.
    padding = tf.where(is_end, tf.zeros([], dtype), tf.constant(dtype.min, dtype))
    word_log_probs = tf.where(is_live[..., None], tf.nn.log_softmax(logits), padding)
    scores = log_probs = beam_state.log_probs[..., None] + word_log_probs

    if not _is_zero(length_penalty_weight):
        lengths = beam_state.lengths[..., None] + tf.cast(is_live[..., None] & ~is_end, tf.int64)
        scores /= tf.cast(length_penalty(lengths, length_penalty_weight), dtype)
    coverage: Any = ()
    if not _is_zero(coverage_penalty_weight):
        attended = _mean_alignments(next_cell_state) * tf.cast(is_live[..., None], dtype)
        coverage = beam_state.accumulated_attention_probs + attended
        # Padding gets no attention at all, and is not held against a beam.
        shortfall = tf.math.log(tf.where(tf.equal(coverage, 0), tf.ones([], dtype), tf.minimum(coverage, 1)))
        penalty = tf.reduce_sum(shortfall, 2) * tf.cast(beam_state.finished, dtype)
        scores += coverage_penalty_weight * penalty[..., None]

    best_scores, best = tf.math.top_k(tf.reshape(scores, [batch_size, -1]), beam_width)
    for result in best_scores, best:
        result.set_shape([tf.get_static_value(batch_size), beam_width])
    parents, ids = best // words, best % words

    def inherited(part: Any) -> Any:
        if not _has_axes(part, 2):
            return part
        return tf.ensure_shape(tf.gather(part, parents, batch_dims=1), part.shape)

    was_finished = inherited(beam_state.finished)
    state = BeamSearchDecoderState(
        tf.nest.map_structure(inherited, next_cell_state),
        tf.ensure_shape(tf.gather(tf.reshape(log_probs, [batch_size, -1]), best, batch_dims=1), best.shape),
        was_finished | tf.equal(ids, end_token),
        inherited(beam_state.lengths) + tf.cast(~was_finished, tf.int64),
        tf.nest.map_structure(inherited, coverage),
    )
    return BeamSearchDecoderOutput(best_scores, ids, parents), state


def length_penalty(sequence_lengths: Any, penalty_factor: Any) -> tf.Tensor:
    """The divisor of Google's neural machine translation system, which is 1 for one word."""
    return (5 + tf.cast(sequence_lengths, tf.float32)) ** penalty_factor / tf.pow(6.0, penalty_factor)


def _mean_alignments(cell_state: Any) -> tf.Tensor:
    """Average over the attention layers of a cell, and over the mechanisms of each."""
    is_stack = isinstance(cell_state, tuple) and not isinstance(cell_state, AttentionWrapperState)
    layers = cell_state if is_stack else [cell_state]
    found = [
        tf.nest.flatten(layer.alignments) for layer in layers if isinstance(layer, AttentionWrapperState)
    ]
    if not found:
        raise ValueError(
            "coverage_penalty_weight needs a cell that is, or directly holds, an AttentionWrapper."
        )
    return tf.reduce_mean([tf.reduce_mean(alignments, 0) for alignments in found], 0)


def _is_zero(weight: Any) -> bool:
    return not tf.is_tensor(weight) and bool(weight == 0)


def _has_axes(part: Any, count: int) -> bool:
    """Tell a part of the state that has a row for each beam from a counter or a history."""
    if isinstance(part, tf.TensorArray):
        return False
    if part.shape.rank is None:
        raise ValueError(f"Beam search needs to know the rank of {part}.")
    return bool(part.shape.rank >= count)


def _with_row_shape(tensor: tf.Tensor, batch_axes: int, size: Any) -> tf.Tensor:
    """Record what a cell's `state_size` says about the axes after the batch."""
    known = tf.get_static_value(size) if tf.is_tensor(size) else size
    tensor.set_shape(tensor.shape[:batch_axes].concatenate(tf.TensorShape(known)))
    return tensor
