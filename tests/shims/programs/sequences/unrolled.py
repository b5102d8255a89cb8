"""contrib.legacy_seq2seq."""

import tensorflow as tf
from probe import case, ints, refused, source
from tensorflow.contrib import legacy_seq2seq as legacy
from tensorflow.contrib import rnn


def vectors(names):
    return [source(name, 2, 3) for name in names]


def ids():
    return [ints([1, 3]), ints([0, 2])], [ints([4, 4]), ints([2, 0]), ints([1, 3])]


def projection():
    return tf.get_variable("w", [3, 5]), tf.get_variable("b", [5])


def cell():
    return rnn.BasicLSTMCell(3)


def loop(output, step):
    return output * step


def attend(**options):
    state = source("state", 2, 3)
    return legacy.attention_decoder(
        vectors("abc"), state, source("memory", 2, 4, 2), rnn.GRUCell(3), **options
    )


MODELS = {
    "decoder": lambda: legacy.rnn_decoder(vectors("abc"), source("s", 2, 3), rnn.GRUCell(3), loop, "mine"),
    "basic": lambda: legacy.basic_rnn_seq2seq(vectors("ab"), vectors("cd"), cell()),
    "tied": lambda: legacy.tied_rnn_seq2seq(vectors("ab"), vectors("cd"), cell(), loop),
    "attention": attend,
    "attention, options": lambda: attend(
        output_size=3, num_heads=2, loop_function=loop, initial_state_attention=True
    ),
    "embedding decoder": lambda: legacy.embedding_rnn_decoder(
        ids()[1], source("s", 2, 3), rnn.GRUCell(3), 5, 2, projection(), True, False
    ),
    "embedding": lambda: legacy.embedding_rnn_seq2seq(*ids(), cell(), 4, 5, 2),
    "embedding, fed": lambda: legacy.embedding_rnn_seq2seq(*ids(), cell(), 4, 5, 2, projection(), True),
    "embedding, doubles": lambda: legacy.embedding_rnn_seq2seq(*ids(), cell(), 4, 5, 2, dtype=tf.float64),
    "tied embedding": lambda: legacy.embedding_tied_rnn_seq2seq(*ids(), cell(), 5, 2, 4, feed_previous=True),
    "tied embedding, switched": lambda: legacy.embedding_tied_rnn_seq2seq(
        *ids(), cell(), 5, 2, feed_previous=tf.constant(True)
    ),
    "embedding attention": lambda: legacy.embedding_attention_seq2seq(
        *ids(), rnn.MultiRNNCell([cell(), cell()]), 4, 5, 2, feed_previous=True
    ),
    "embedding attention, switched": lambda: legacy.embedding_attention_seq2seq(
        *ids(), rnn.GRUCell(3), 4, 5, 2, 2, projection(), tf.constant(False), initial_state_attention=True
    ),
    "one to many": lambda: legacy.one2many_rnn_seq2seq(
        ids()[0],
        {"a": ids()[1], "b": ids()[0]},
        cell(),
        {"a": cell(), "b": cell()},
        4,
        {"a": 5, "b": 4},
        2,
        True,
    ),
}
for title, build in MODELS.items():
    with case(title) as results:
        results += build()


class SharedCell(rnn.GRUCell):
    """1.15 cannot copy a cell that has been used, and this is how programs with buckets get around that."""

    def __deepcopy__(self, memo):
        return self


for per_example in False, True:
    with case("buckets %s" % per_example) as results:
        shared = SharedCell(3)

        def model(sources, targets):
            mine = cell() if per_example else shared
            return legacy.embedding_attention_seq2seq(sources, targets, mine, 4, 5, 3)

        weights = [tf.constant([1.0, 0.5])] * 3
        results += legacy.model_with_buckets(
            *ids(), ids()[1], weights, [(1, 1), (2, 2)], model, per_example_loss=per_example
        )

with case("losses") as results:
    given = [source(name, 2, 5) for name in "abc"], ids()[1], [tf.constant([1.0, 0.0])] * 3
    results += [legacy.sequence_loss_by_example(*given), legacy.sequence_loss_by_example(*given, False)]
    results += [legacy.sequence_loss(*given), legacy.sequence_loss(*given, False, False)]
    results.append(legacy.sequence_loss(*given, softmax_loss_function=lambda labels, logits: logits[:, 1]))

refused("uneven lists", lambda: legacy.sequence_loss(vectors("ab"), ids()[1], vectors("ab")))
refused("other projection", lambda: legacy.embedding_rnn_seq2seq(*ids(), cell(), 4, 6, 2, projection()))
refused("long bucket", lambda: legacy.model_with_buckets(*ids(), [], [], [(5, 5)], None))
