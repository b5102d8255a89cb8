"""An LSTM encoder and a decoder with Luong attention, trained with teacher forcing."""

import numpy as np
import tensorflow as tf
from stopwatch import count

BATCH, LENGTH, UNITS, WORDS = 32, 15, 128, 1000
seq2seq = tf.contrib.seq2seq

sentences = np.random.RandomState(0).randint(0, WORDS, (1024, 2, LENGTH))
pairs = tf.data.Dataset.from_tensor_slices(sentences).repeat().batch(BATCH, drop_remainder=True)
source, target = tf.unstack(pairs.make_one_shot_iterator().get_next(), axis=1)
lengths = tf.fill([BATCH], LENGTH)
embedding = tf.get_variable("embedding", [WORDS, UNITS])

encoder = tf.nn.rnn_cell.LSTMCell(UNITS)
memory, _ = tf.nn.dynamic_rnn(encoder, tf.nn.embedding_lookup(embedding, source), lengths, dtype=tf.float32)
attention = seq2seq.LuongAttention(UNITS, memory, lengths)
cell = seq2seq.AttentionWrapper(tf.nn.rnn_cell.LSTMCell(UNITS), attention, UNITS)
helper = seq2seq.TrainingHelper(tf.nn.embedding_lookup(embedding, target), lengths)
decoder = seq2seq.BasicDecoder(cell, helper, cell.zero_state(BATCH, tf.float32), tf.layers.Dense(WORDS))
logits = seq2seq.dynamic_decode(decoder)[0].rnn_output
train_op = tf.train.AdamOptimizer().minimize(seq2seq.sequence_loss(logits, target, tf.ones([BATCH, LENGTH])))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    while True:
        sess.run(train_op)
        count(BATCH)
