"""The cells, wrappers and stacks of contrib.rnn."""

import tensorflow as tf
from probe import case, ints, refused, source
from tensorflow.contrib import cudnn_rnn, rnn
from tensorflow.contrib.rnn.python.ops import core_rnn_cell, rnn_cell

HALF = tf.constant_initializer(0.5)
CELLS = {
    "block LSTM": lambda: rnn.LSTMBlockCell(3),
    "block LSTM, options": lambda: rnn.LSTMBlockCell(3, 0.5, 0.3, True, name="mine"),
    "dropout": lambda: rnn.DropoutWrapper(rnn.LayerNormBasicLSTMCell(3), 0.7, 0.8, 0.9, seed=3),
    "block GRU": lambda: rnn.GRUBlockCell(3),
    "block GRU 2": lambda: rnn.GRUBlockCellV2(cell_size=3),
    "cuDNN LSTM": lambda: cudnn_rnn.CudnnCompatibleLSTMCell(3),
    "cuDNN GRU": lambda: cudnn_rnn.CudnnCompatibleGRUCell(3, kernel_initializer=HALF),
    "layer norm": lambda: rnn.LayerNormBasicLSTMCell(3, norm_gain=2.0, norm_shift=0.25),
    "layer norm off": lambda: rnn.LayerNormBasicLSTMCell(3, 0.5, None, tf.nn.elu, False, 1, 0, 0.6, 7),
    "full layer norm": lambda: rnn_cell.LayerNormLSTMCell(3, True, 0.8, HALF, 2, 0.3, layer_norm=True),
    "full layer norm off": lambda: rnn_cell.LayerNormLSTMCell(3, activation=tf.nn.elu),
    "coupled": lambda: rnn.CoupledInputForgetGateLSTMCell(3, layer_norm=True),
    "coupled, options": lambda: rnn.CoupledInputForgetGateLSTMCell(3, True, HALF, 2, 0.2, 4, 2, 0.5, False),
    "groups": lambda: rnn.GLSTMCell(6, HALF, 4, 2, 0.5, tf.nn.elu),
    "NAS": lambda: rnn.NASCell(3),
    "NAS, options": lambda: rnn.NASCell(3, 2, True),
    "update gate": lambda: rnn.UGRNNCell(3, HALF, 0.5, tf.nn.elu),
    "intersection": lambda: rnn.IntersectionRNNCell(3, 3, HALF),
    "SRU": lambda: rnn.SRUCell(3),
    "independent": lambda: rnn.IndRNNCell(3, tf.nn.elu),
    "independent GRU": lambda: rnn.IndyGRUCell(3, kernel_initializer=HALF),
    "independent LSTM": lambda: rnn.IndyLSTMCell(3, 0.5, bias_initializer=HALF),
    "projections": lambda: rnn.OutputProjectionWrapper(
        rnn.InputProjectionWrapper(rnn.GRUCell(3), 5, tf.tanh), 2, tf.nn.elu
    ),
    "highway": lambda: rnn.HighwayWrapper(rnn.GRUCell(4)),
    "highway, two gates": lambda: rnn.MultiRNNCell([rnn.HighwayWrapper(rnn.GRUCell(4), False, 2.0)]),
    "window": lambda: rnn.AttentionCellWrapper(rnn.LSTMCell(3), 2),
    "window, options": lambda: rnn.AttentionCellWrapper(rnn.GRUCell(3), 3, 2, 5, 6, False),
}
for title, make in CELLS.items():
    with case(title) as results:
        results += tf.nn.static_rnn(make(), [source(step, 2, 4) for step in "ab"], dtype=tf.float32)

with case("in a loop, twice") as results:
    kinds = ["block LSTM", "layer norm", "NAS", "projections", "window", "update gate"]
    cell = rnn.MultiRNNCell([CELLS[kind]() for kind in kinds])
    results += tf.nn.dynamic_rnn(cell, source("x", 2, 3, 4), ints([3, 1]), dtype=tf.float32)
    results += cell(source("y", 2, 4), cell.zero_state(2, tf.float32))
    print(results[0].shape.as_list(), len(cell.trainable_weights))

with case("new cells on shared variables") as results:
    for reuse in False, True:
        with tf.variable_scope("shared", reuse=reuse, initializer=HALF):
            cell = rnn.MultiRNNCell([CELLS[kind]() for kind in ["block GRU", "layer norm", "projections"]])
            results += cell(source("x", 2, 4), cell.zero_state(2, tf.float32))

with case("embedding") as results:
    cell = rnn.EmbeddingWrapper(rnn.LSTMCell(3), 5, 2)
    results += tf.nn.static_rnn(cell, [ints([1, 4]), ints([[0], [4]])], dtype=tf.float32)

for peepholes in False, True:
    with case("phased %s" % peepholes) as results:
        cell = rnn.PhasedLSTMCell(8, peepholes, 0.01, 0.4, trainable_ratio_on=peepholes)
        steps = [(source(step, 2, 1, dtype=tf.float64), source(step, 2, 4)) for step in "ab"]
        results += tf.nn.static_rnn(cell, steps, dtype=tf.float32)

for make, shape in (rnn.Conv1DLSTMCell, [4]), (rnn.Conv2DLSTMCell, [4, 3]), (rnn.Conv3DLSTMCell, [2, 3, 2]):
    with case(make.__name__) as results:
        options = {"kernel_shape": [2] * len(shape), "use_bias": len(shape) > 1}
        cell = make(input_shape=shape + [2], output_channels=3, **options)
        steps = source("x", 2, 2, *shape, 2, known=len(shape) + 1)
        results += tf.nn.dynamic_rnn(cell, steps, dtype=tf.float32)

with case("convolution with a skip") as results:
    cell = rnn.ConvLSTMCell(2, [3, 3, 2], 1, [3, 3], skip_connection=True, forget_bias=0.5)
    results += cell(source("x", 2, 3, 3, 2), cell.zero_state(2, tf.float32))
    print(cell.output_size.as_list())

with case("fused") as results:
    cell = rnn.LSTMBlockFusedCell(3)
    results += cell(source("x", 3, 2, 4), dtype=tf.float32)
    results += rnn.TimeReversedFusedRNN(cell)(source("x", 3, 2, 4), results[1], sequence_length=ints([2, 0]))
    results += rnn.TimeReversedFusedRNN(cell)(source("y", 3, 2, 4), dtype=tf.float32)
    print([one.shape.as_list() for one in tf.nest.flatten(results)])

with case("fused, options") as results:
    cell = rnn.LSTMBlockFusedCell(3, 0.5, 0.3, True, name="mine")
    results += cell(source("x", 3, 2, 4, known=3), dtype=tf.float32, sequence_length=[3, 1])
    print([one.shape.as_list() for one in tf.nest.flatten(results)])

for is_dynamic in False, True:
    with case("adaptor %s" % is_dynamic) as results:
        cell = rnn.FusedRNNCellAdaptor(rnn.GRUCell(3), is_dynamic)
        results += cell(source("x", 2, 2, 4, known=3), dtype=tf.float32, scope="mine")
        results += rnn.TimeReversedFusedRNN(cell)([source(step, 2, 4) for step in "ab"], dtype=tf.float32)


def layers():
    return [rnn.LSTMCell(2), rnn.GRUCell(3)]


with case("stack") as results:
    steps = [source(step, 2, 4) for step in "ab"]
    results += rnn.stack_bidirectional_rnn(layers(), layers(), steps, dtype=tf.float32)

with case("dynamic stack") as results:
    start = [rnn.LSTMStateTuple(source("c", 2, 2), source("h", 2, 2)), source("g", 2, 3)]
    results += rnn.stack_bidirectional_dynamic_rnn(
        layers(), layers(), source("x", 3, 2, 4), start, None, tf.float32, ints([3, 1]), 2, True, "mine"
    )

with case("linear") as results:
    results.append(core_rnn_cell._linear([source("a", 2, 3), source("b", 2, 1)], 2, True, HALF))
    with tf.variable_scope("other"):
        results.append(core_rnn_cell._linear(source("a", 2, 3), 2, False, kernel_initializer=HALF))
    results.append(rnn.transpose_batch_time(source("c", 2, 3, 1)))

refused("linear map of a volume", lambda: core_rnn_cell._linear(source("a", 2, 3, 1), 2, True))
refused("wrapper without a cell", lambda: rnn.OutputProjectionWrapper(3, 3))
refused("fused without a type", lambda: rnn.LSTMBlockFusedCell(3)(source("x", 3, 2, 4)))
refused("uneven stack", lambda: rnn.stack_bidirectional_dynamic_rnn(layers(), layers()[:1], None))
refused("no projection", lambda: rnn.IntersectionRNNCell(3)(source("x", 2, 4), source("h", 2, 3)))
