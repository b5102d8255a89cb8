"""contrib.crf."""

import numpy as np
import tensorflow as tf
from probe import case, ints, numbers, source
from tensorflow.contrib import crf

TAGS = np.random.RandomState(0).randint(0, 3, [4, 5])
for steps, lengths, known, dtype in [
    (5, [5, 3, 1, 0], 1, tf.int32),
    (4, [2, 4, 3, 4], 2, tf.int64),
    (1, [1, 0, 1, 1], 1, tf.int32),
    (1, [1, 0, 1, 1], 2, tf.int32),
]:
    with case("%d steps, %d known axes" % (steps, known)) as results:
        potentials = 2 * source("potentials", 4, steps, 3, known=known)
        tags, lengths = ints(TAGS[:, :steps], dtype), ints(lengths, dtype)
        likelihood, transitions = crf.crf_log_likelihood(potentials, tags, lengths)
        results += [likelihood, crf.crf_log_norm(potentials, lengths, transitions)]
        results.append(crf.crf_sequence_score(potentials, tags, lengths, transitions))
        results.append(crf.crf_unary_score(tags, lengths, potentials))
        results.append(crf.crf_binary_score(tags, lengths, transitions))
        results += crf.crf_decode(potentials, transitions, lengths)
        marked = tf.one_hot(tags, 3) + [1, 0, 0] > 0
        results.append(crf.crf_multitag_sequence_score(potentials, marked, lengths, transitions))
        if known > 1:
            print(results[5].shape.as_list()[1], results[6].shape.rank)

with case("cells") as results:
    transitions, inputs, state = source("transitions", 3, 3, known=2), source("x", 2, 3), source("h", 2, 3)
    results += crf.CrfForwardRnnCell(transitions)(inputs, state)
    pointers, scores = crf.CrfDecodeForwardRnnCell(transitions)(inputs, state)
    results += [pointers, scores, crf.CrfDecodeBackwardRnnCell(3)(pointers, ints([[2], [0]]))]

for steps in 1, 6:
    path, score = crf.viterbi_decode(numbers("scores", [steps, 4]), numbers("transitions", [4, 4]))
    print(path, "%.4f" % score)
