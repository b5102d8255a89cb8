"""Recurrent cells, decoders and sequence losses."""

from compat_shims.provided.sources import rows


def _private(prefix: str, module: str, **names: str) -> dict[str, str]:
    """Return rows for underscored names that projects import, which have plain names in `module`."""
    return {prefix + old: f".contrib.{module}:{new}" for old, new in names.items()}


_RNN, _SEQ2SEQ, _LEGACY = "contrib.rnn.", "contrib.seq2seq.", "contrib.legacy_seq2seq."
_ATTENTION = f"{_SEQ2SEQ}python.ops.attention_wrapper."
_BEAMS = f"{_SEQ2SEQ}python.ops.beam_search_decoder."
_HELPERS = f"{_SEQ2SEQ}python.ops.helper."

ADDED: dict[str, str] = {
    **rows(_RNN, ".contrib.rnn.base:", "LayerRNNCell best_effort_input_batch_size transpose_batch_time"),
    **rows(_RNN, ".contrib.rnn.blocks:", "GRUBlockCell GRUBlockCellV2 LSTMBlockCell"),
    **rows(_RNN, ".contrib.rnn.convolutional:", "Conv1DLSTMCell Conv2DLSTMCell Conv3DLSTMCell ConvLSTMCell"),
    **rows(
        _RNN,
        ".contrib.rnn.fused:",
        "FusedRNNCell FusedRNNCellAdaptor LSTMBlockFusedCell TimeReversedFusedRNN",
    ),
    **rows(_RNN, ".contrib.rnn.gated:", "IntersectionRNNCell NASCell UGRNNCell"),
    **rows(_RNN, ".contrib.rnn.independent:", "IndRNNCell IndyGRUCell IndyLSTMCell SRUCell"),
    **rows(
        _RNN,
        ".contrib.rnn.lstms:",
        "CoupledInputForgetGateLSTMCell GLSTMCell LayerNormBasicLSTMCell PhasedLSTMCell",
    ),
    **rows(f"{_RNN}python.ops.rnn_cell.", ".contrib.rnn.lstms:", "LayerNormLSTMCell"),
    **rows(_RNN, ".contrib.rnn.stacks:", "stack_bidirectional_dynamic_rnn stack_bidirectional_rnn"),
    **rows(
        _RNN,
        ".contrib.rnn.wrappers:",
        "AttentionCellWrapper EmbeddingWrapper HighwayWrapper InputProjectionWrapper OutputProjectionWrapper",
    ),
    **_private(
        f"{_RNN}python.ops.core_rnn_cell.",
        "rnn.base",
        _Linear="Linear",
        _linear="linear",
        _BIAS_VARIABLE_NAME="BIAS_NAME",
        _WEIGHTS_VARIABLE_NAME="KERNEL_NAME",
    ),
    **rows("contrib.cudnn_rnn.", ".contrib.rnn.blocks:", "CudnnCompatibleGRUCell CudnnCompatibleLSTMCell"),
    "contrib.training.parse_values": ".legacy.hparams:parse_values",
    **rows(
        _SEQ2SEQ, ".contrib.seq2seq.attention:", "AttentionMechanism BahdanauAttention LuongAttention hardmax"
    ),
    **rows(
        _SEQ2SEQ,
        ".contrib.seq2seq.beam_search:",
        "BeamSearchDecoder BeamSearchDecoderOutput BeamSearchDecoderState FinalBeamSearchDecoderOutput",
    ),
    **rows(_SEQ2SEQ, ".contrib.seq2seq.beams:", "gather_tree tile_batch"),
    **rows(_SEQ2SEQ, ".contrib.seq2seq.decoding:", "BasicDecoder BasicDecoderOutput Decoder dynamic_decode"),
    **rows(
        _SEQ2SEQ,
        ".contrib.seq2seq.helpers:",
        "CustomHelper GreedyEmbeddingHelper Helper InferenceHelper SampleEmbeddingHelper",
    ),
    **rows(_SEQ2SEQ, ".contrib.seq2seq.loss:", "sequence_loss"),
    **rows(
        _SEQ2SEQ,
        ".contrib.seq2seq.monotonic:",
        "BahdanauMonotonicAttention LuongMonotonicAttention monotonic_attention safe_cumprod",
    ),
    **rows(
        _SEQ2SEQ,
        ".contrib.seq2seq.teaching:",
        "ScheduledEmbeddingTrainingHelper ScheduledOutputTrainingHelper TrainingHelper",
    ),
    **rows(_SEQ2SEQ, ".contrib.seq2seq.wrapper:", "AttentionWrapper AttentionWrapperState"),
    **_private(_ATTENTION, "rnn.scores", _bahdanau_score="additive_scores", _luong_score="dot_scores"),
    **_private(
        _ATTENTION,
        "seq2seq.attention",
        _BaseAttentionMechanism="BaseAttentionMechanism",
        _maybe_mask_score="mask_score",
        _prepare_memory="prepare_memory",
    ),
    **_private(
        _ATTENTION,
        "seq2seq.monotonic",
        _BaseMonotonicAttentionMechanism="BaseMonotonicAttentionMechanism",
        _monotonic_probability_fn="monotonic_probability_fn",
    ),
    **_private(_ATTENTION, "seq2seq.wrapper", _compute_attention="compute_attention"),
    **_private(
        _BEAMS, "seq2seq.beam_search", _beam_search_step="beam_search_step", _length_penalty="length_penalty"
    ),
    **rows(_BEAMS, ".contrib.seq2seq.beams:", "gather_tree_from_array"),
    **_private(_HELPERS, "seq2seq.teaching", _unstack_ta="unstack_steps"),
    **rows(_HELPERS, ".contrib.seq2seq.sampling:", "bernoulli_sample categorical_sample"),
    **rows(
        _LEGACY,
        ".contrib.legacy_seq2seq.decoders:",
        "attention_decoder embedding_attention_decoder embedding_rnn_decoder rnn_decoder",
    ),
    **_private(
        f"{_LEGACY}python.ops.seq2seq.",
        "legacy_seq2seq.decoders",
        _extract_argmax_and_embed="extract_argmax_and_embed",
    ),
    **rows(
        _LEGACY,
        ".contrib.legacy_seq2seq.losses:",
        "model_with_buckets sequence_loss sequence_loss_by_example",
    ),
    **rows(
        _LEGACY,
        ".contrib.legacy_seq2seq.models:",
        """basic_rnn_seq2seq embedding_attention_seq2seq embedding_rnn_seq2seq embedding_tied_rnn_seq2seq
        one2many_rnn_seq2seq tied_rnn_seq2seq""",
    ),
    **rows(
        "contrib.crf.",
        ".contrib.crf:",
        """CrfDecodeBackwardRnnCell CrfDecodeForwardRnnCell CrfForwardRnnCell crf_binary_score crf_decode
        crf_log_likelihood crf_log_norm crf_multitag_sequence_score crf_sequence_score crf_unary_score
        viterbi_decode""",
    ),
}

_COPY = "Copy it from the source of TensorFlow 1.15 into your project."
# What to use for the names that are still missing. The longest prefix of a name decides.
ADVICE = {
    "contrib.cudnn_rnn": (
        "Use tf.keras.layers.LSTM or GRU. To read a checkpoint that a cuDNN layer wrote, "
        "run CudnnCompatibleLSTMCell or CudnnCompatibleGRUCell, which the shims have."
    ),
    "contrib.grid_rnn": _COPY,
    "contrib.recurrent": "Use tf.nn.dynamic_rnn or tf.nn.bidirectional_dynamic_rnn from compat_shims.v1.",
    "contrib.rnn": _COPY,
    "contrib.rnn.CompiledWrapper": "Use the cell inside it. The wrapper only asked for XLA.",
    "contrib.rnn.LSTMBlockWrapper": "Subclass tf.contrib.rnn.LSTMBlockFusedCell or FusedRNNCell.",
    "contrib.rnn.python.tools": "Convert the checkpoint once, on TensorFlow 1.15.",
    "contrib.seq2seq": _COPY,
    f"{_SEQ2SEQ}python.ops.sampler": "Use its helper, such as tf.contrib.seq2seq.TrainingHelper.",
    f"{_SEQ2SEQ}python.ops.loss.SequenceLoss": "Call tf.contrib.seq2seq.sequence_loss.",
}
