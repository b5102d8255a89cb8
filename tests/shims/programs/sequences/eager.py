"""Cells, decoders and the CRF after enable_eager_execution."""

import tensorflow as tf
from probe import digest, numbers
from tensorflow.contrib import crf, rnn, seq2seq

tf.enable_eager_execution()


def fixed(shape, dtype=None, partition_info=None):
    return tf.constant(numbers("fixed", tf.TensorShape(shape).as_list()), tf.float32)


def show(results):
    print(*map(digest, tf.nest.flatten(results)))


inputs, lengths = fixed([2, 3, 4]), tf.constant([3, 2])
with tf.variable_scope("model", initializer=fixed):
    show(crf.crf_log_likelihood(inputs, tf.constant([[1, 2, 0], [0, 1, 3]]), lengths, fixed([4, 4])))
    show(crf.crf_decode(inputs, fixed([4, 4]), lengths))
    show(rnn.LSTMBlockFusedCell(3)(inputs, dtype=tf.float32, sequence_length=[2, 1, 1]))
    show(tf.nn.dynamic_rnn(rnn.OutputProjectionWrapper(rnn.LSTMBlockCell(3), 2), inputs, dtype=tf.float32))

    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), seq2seq.LuongAttention(3, inputs, lengths), 3)
    taught = seq2seq.BasicDecoder(
        cell, seq2seq.TrainingHelper(inputs, lengths), cell.zero_state(2, tf.float32)
    )
    show(seq2seq.dynamic_decode(taught, impute_finished=True))

    search = seq2seq.BeamSearchDecoder(rnn.GRUCell(3), fixed([3, 4]), [0, 1], 2, fixed([4, 3]), 2)
    show(seq2seq.dynamic_decode(search, maximum_iterations=4))
