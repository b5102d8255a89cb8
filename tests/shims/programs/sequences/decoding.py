"""The helpers, decoders and loss of contrib.seq2seq."""

import itertools

import numpy as np
import tensorflow as tf
from probe import case, ints, refused, source
from tensorflow.contrib import rnn, seq2seq
from tensorflow.contrib.seq2seq.python.ops import beam_search_ops

WORDS = 5


def table():
    return tf.get_variable("table", [WORDS, 5])


def steps():
    return source("steps", 3, 4, 5)


def decode(helper, **options):
    cell = rnn.LSTMCell(3)
    start = rnn.LSTMStateTuple(source("c", 3, 3), source("h", 3, 3))
    decoded = seq2seq.dynamic_decode(
        seq2seq.BasicDecoder(cell, helper, start, tf.layers.Dense(WORDS)), **options
    )
    print([part.shape.as_list() for part in tf.nest.flatten(decoded)])
    return decoded


class FrameHelper(seq2seq.Helper):
    """Feeds whole outputs back, as speech models do."""

    batch_size, sample_ids_shape, sample_ids_dtype = 3, tf.TensorShape([]), np.int32

    def initialize(self, name=None):
        return tf.tile([False], [3]), source("first", 3, 5)

    def sample(self, time, outputs, state, name=None):
        return tf.tile([0], [3])

    def next_inputs(self, time, outputs, state, sample_ids, name=None):
        return time >= tf.constant([0, 2, 1]), outputs, state


def custom():
    frames = FrameHelper()
    return seq2seq.CustomHelper(frames.initialize, frames.sample, frames.next_inputs)


def inference():
    def is_over(sample):
        return sample[:, 0] > 0.5

    return seq2seq.InferenceHelper(tf.sigmoid, [WORDS], tf.float32, source("first", 3, 5), is_over, tf.square)


def output_sampling(**options):
    return seq2seq.ScheduledOutputTrainingHelper(steps(), ints([4, 2, 3]), 0.5, seed=3, **options)


DECODERS = {
    "taught": lambda: decode(seq2seq.TrainingHelper(steps(), ints([4, 0, 2]))),
    "taught, imputed": lambda: decode(seq2seq.TrainingHelper(steps(), [4, 1, 2]), impute_finished=True),
    "taught, time first": lambda: decode(
        seq2seq.TrainingHelper(source("steps", 4, 3, 5), ints([4, 1, 2]), True),
        output_time_major=True,
        maximum_iterations=3,
        swap_memory=True,
        scope="mine",
    ),
    "greedy": lambda: decode(
        seq2seq.GreedyEmbeddingHelper(table(), ints([0, 1, 2]), 3), maximum_iterations=5
    ),
    "sampled": lambda: decode(
        seq2seq.SampleEmbeddingHelper(lambda ids: tf.one_hot(ids, 4), [0, 1, 2], 3, 1.5, 11),
        maximum_iterations=ints(6),
        impute_finished=True,
    ),
    "scheduled ids": lambda: decode(
        seq2seq.ScheduledEmbeddingTrainingHelper(steps(), ints([4, 2, 3]), table(), 0.5, False, 1, 2),
        parallel_iterations=1,
    ),
    "scheduled outputs": lambda: decode(output_sampling(), parallel_iterations=1),
    "scheduled outputs, options": lambda: decode(
        output_sampling(next_inputs_fn=tf.tanh, auxiliary_inputs=source("extra", 3, 4, 2)),
        parallel_iterations=1,
    ),
    "subclass": lambda: decode(FrameHelper(), impute_finished=True),
    "custom": lambda: decode(custom()),
    "inference": lambda: decode(inference(), maximum_iterations=4),
}
for title, build in DECODERS.items():
    with case(title) as results:
        results += build()


def search(known=1, stacked=False, end=0, **options):
    batch = 2 if known == 3 else ints(2)
    memory, lengths, start = seq2seq.tile_batch(
        [source("memory", 2, 4, 3, known=known), ints([4, 2]), source("start", 2, 3, known=min(known, 2))], 3
    )
    mechanism = seq2seq.BahdanauAttention(3, memory, lengths)
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), mechanism, 4, True, initial_cell_state=start)
    if stacked:
        cell = rnn.MultiRNNCell([cell, rnn.LSTMCell(4)])
    state, layer = cell.zero_state(batch * 3, tf.float32), tf.layers.Dense(WORDS)
    decoder = seq2seq.BeamSearchDecoder(cell, table(), tf.fill([batch], 1), end, state, 3, layer, **options)
    decoded = seq2seq.dynamic_decode(decoder, maximum_iterations=6)
    print([part.shape.as_list() if tf.is_tensor(part) else "array" for part in tf.nest.flatten(decoded)])
    return decoded


SEARCHES = {
    "beams": {},
    "beams of known sizes": dict(known=3),
    "beams, length penalty": dict(length_penalty_weight=1.5, reorder_tensor_arrays=False),
    "beams, coverage penalty": dict(length_penalty_weight=0.6, coverage_penalty_weight=0.4),
    "beams, stacked cell": dict(stacked=True, end=4, coverage_penalty_weight=0.2),
}
for title, options in SEARCHES.items():
    with case(title, gradients=False) as results:
        results += search(**options)

with case("more beams than words", gradients=False) as results:
    start = seq2seq.tile_batch(source("start", 2, 3), 7)
    decoder = seq2seq.BeamSearchDecoder(rnn.GRUCell(3), table(), [0, 1], 2, start, 7)
    found, state, _ = seq2seq.dynamic_decode(decoder, maximum_iterations=4, output_time_major=True)
    results += [found.predicted_ids, state.log_probs, state.lengths]

with case("gather_tree", gradients=False) as results:
    random = np.random.RandomState(0)
    ids, parents = ints(random.randint(0, 6, [5, 4, 3])), ints(random.randint(0, 3, [5, 4, 3]))
    results.append(beam_search_ops.gather_tree(ids, parents, [5, 3, 0, 9], end_token=4))

with case("losses") as results:
    logits, targets = source("logits", 2, 3, WORDS), ints([[1, 4, 0], [2, 2, 3]])
    weights = tf.constant([[1.0, 0.5, 0.0], [2.0, 0.0, 0.0]])
    for flags in itertools.product([True, False], repeat=4):
        if not (flags[0] and flags[2]) and not (flags[1] and flags[3]):
            results.append(seq2seq.sequence_loss(logits, targets, weights, *flags))
    results.append(seq2seq.sequence_loss(logits, targets, 0 * weights))
    results.append(
        seq2seq.sequence_loss(
            logits, targets, weights, softmax_loss_function=lambda labels, logits: logits[:, 0]
        )
    )

refused("flat logits", lambda: seq2seq.sequence_loss(tf.zeros([2, 3]), ints([[1]]), tf.zeros([1, 1])))
refused("one start token", lambda: seq2seq.GreedyEmbeddingHelper(table(), 1, 2))
refused("no helper", lambda: seq2seq.BasicDecoder(rnn.GRUCell(3), None, None))
refused("untiled", lambda: seq2seq.BeamSearchDecoder(rnn.GRUCell(3), table(), [0, 1], 2, tf.zeros([2, 3]), 4))
