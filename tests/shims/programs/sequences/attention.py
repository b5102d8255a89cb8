"""The attention mechanisms of contrib.seq2seq, their wrapper, and a project's own subclass."""

import tensorflow as tf
from probe import case, ints, refused, source
from tensorflow.contrib import rnn, seq2seq
from tensorflow.contrib.seq2seq.python.ops import attention_wrapper


class LocationAttention(seq2seq.BahdanauAttention):
    def __call__(self, query, state):
        with tf.variable_scope(None, "location", [query]):
            v = tf.get_variable("v", [self._num_units])
            keys = self.keys + tf.layers.dense(tf.expand_dims(state, 2), self._num_units, name="where")
            score = attention_wrapper._bahdanau_score(self.query_layer(query), keys, v)
        alignments = self._probability_fn(score, state)
        return alignments, alignments + state


def memory(name="memory", **options):
    return source(name, 2, 4, 5, **options)


def run(cell, dtype=tf.float32):
    state, results = cell.zero_state(ints(2), dtype), []
    for step in "ab":
        output, state = cell(source(step, 2, 2, dtype=dtype), state)
        results.append(output)
    return results + [state]


MECHANISMS = {
    "Luong": lambda m, n: seq2seq.LuongAttention(3, m),
    "scaled": lambda m, n: seq2seq.LuongAttention(3, m, n, True),
    "hard": lambda m, n: seq2seq.LuongAttention(3, m, n, probability_fn=seq2seq.hardmax),
    "own keys": lambda m, n: seq2seq.LuongAttention(3, m, n, custom_key_value_fn=lambda k, v: (2 * k, k)),
    "Bahdanau": lambda m, n: seq2seq.BahdanauAttention(6, m, n, score_mask_value=-1.0),
    "normalized": lambda m, n: seq2seq.BahdanauAttention(6, m, n, True),
    "monotonic Luong": lambda m, n: seq2seq.LuongMonotonicAttention(3, m, n, True, score_bias_init=-1.0),
    "monotonic hard": lambda m, n: seq2seq.LuongMonotonicAttention(3, m, n, mode="hard"),
    "monotonic Bahdanau": lambda m, n: seq2seq.BahdanauMonotonicAttention(6, m, n, True, None, 0.5, 3),
    "monotonic recursive": lambda m, n: seq2seq.BahdanauMonotonicAttention(6, m, n, mode="recursive"),
    "subclass": lambda m, n: LocationAttention(6, m, n),
}
for title, make in MECHANISMS.items():
    with case(title) as results:
        results += run(seq2seq.AttentionWrapper(rnn.GRUCell(3), make(memory(), ints([4, 2]))))

WRAPPERS = {
    "layer and history": lambda: dict(attention_layer_size=2, alignment_history=True, name="mine"),
    "cell output": lambda: dict(
        output_attention=False, cell_input_fn=lambda x, attention: x * attention[:, :2]
    ),
    "own layer": lambda: dict(attention_layer=tf.layers.Dense(4, tf.tanh, name="mix")),
    "initial state": lambda: dict(
        initial_cell_state=rnn.LSTMStateTuple(source("c", 2, 3), source("h", 2, 3))
    ),
    "own function": lambda: dict(
        attention_fn=lambda mechanism, query, state, layer: attention_wrapper._compute_attention(
            mechanism, -query, state, layer
        )
    ),
}
for title, options in WRAPPERS.items():
    with case(title) as results:
        cell = seq2seq.AttentionWrapper(rnn.LSTMCell(3), MECHANISMS["scaled"](memory(), [4, 2]), **options())
        results += run(cell)
        print(cell.output_size, results[-1]._fields, results[-1].alignments.shape.as_list())

with case("two memories, in a loop") as results:
    pair = [MECHANISMS[kind](memory(kind, known=2), ints([3, 2])) for kind in ("scaled", "normalized")]
    cell = seq2seq.AttentionWrapper(rnn.GRUCell(3), pair, [2, 3], alignment_history=True)
    start = cell.zero_state(ints(2), tf.float32).clone(cell_state=source("state", 2, 3))
    results += tf.nn.dynamic_rnn(cell, source("x", 2, 3, 2), initial_state=start, dtype=tf.float32)
    print(cell.output_size, cell.state_size.alignments, cell.state_size.alignment_history)

with case("wide") as results:
    mechanism = seq2seq.LuongAttention(128, source("memory", 2, 4, 128) / 100, ints([4, 2]))
    results += run(seq2seq.AttentionWrapper(rnn.OutputProjectionWrapper(rnn.GRUCell(2), 128), mechanism))

with case("split resource variables") as results:
    with tf.variable_scope("split", partitioner=tf.fixed_size_partitioner(2), use_resource=True):
        cell = seq2seq.AttentionWrapper(rnn.LSTMBlockCell(4), seq2seq.BahdanauAttention(4, memory()), 4)
        results += run(rnn.OutputProjectionWrapper(cell, 4))

with case("doubles") as results:
    mechanism = seq2seq.BahdanauAttention(6, memory(dtype=tf.float64), ints([4, 2]), True, dtype=tf.float64)
    results += run(seq2seq.AttentionWrapper(rnn.GRUCell(3), mechanism, 2), tf.float64)

with case("functions") as results:
    chances, scores = tf.sigmoid(source("p", 2, 4)), source("s", 2, 4)
    results.append(seq2seq.safe_cumprod(chances, axis=1, exclusive=True))
    results += [seq2seq.monotonic_attention(chances, chances / 4, mode) for mode in ("recursive", "parallel")]
    results.append(attention_wrapper._maybe_mask_score(scores, ints([1, 3]), score_mask_value=-5.0))
    results.append(
        attention_wrapper._prepare_memory([source("m", 2, 4, 2, 3, known=2), scores], ints([1, 3]))
    )


def wrapper(units=3, lengths=None, **options):
    return seq2seq.AttentionWrapper(
        rnn.GRUCell(3), seq2seq.LuongAttention(units, memory(), lengths), **options
    )


refused("other depth", lambda: run(wrapper(units=4)))
refused("empty memory", lambda: run(wrapper(lengths=ints([2, 0]))))
refused("other batch", lambda: wrapper().zero_state(ints(6), tf.float32))
refused("other shape", lambda: wrapper().zero_state(2, tf.float32).clone(cell_state=tf.zeros([2, 4])))
refused("plain state", lambda: wrapper()(source("x", 2, 2), source("h", 2, 3)))
refused("too many layers", lambda: wrapper(attention_layer_size=[2, 2]))
refused("unknown mode", lambda: seq2seq.monotonic_attention([[0.5]], [[1.0]], "soft"))
