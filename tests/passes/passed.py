"""The graph of a small program after its passes."""

from textwrap import dedent

from flow.graphs import selection_of

from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.order import rewritten
from migrate_tfdata.passes.takes import Model

TAKE = """\
iterator = numbers.make_one_shot_iterator()
x = iterator.get_next()
sess = tf.Session()
"""

MODEL = """\
weight = tf.Variable(1.0)
loss = weight * tf.to_float(x)
train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
"""


def native_graph(folder, code, start=TAKE):
    """For a program that loses all of TF1."""
    selection = selection_of(folder, start + dedent(code))
    return rewritten(selection, Readers(selection.facts.trace)).graph


def pipelines_of(folder, code):
    """Selects only the pipelines of a program, so that its graph goes on reading them."""
    whole = selection_of(folder, code)
    return Selection(whole.facts, whole.modules, fed_to_graph=whole.origins)


def looped_graph(folder, code, has_feeders=False):
    """For a program whose own loop runs `MODEL`."""
    selection = pipelines_of(folder, TAKE + MODEL + dedent(code))
    trace, origins = selection.facts.trace, selection.fed_to_graph
    if not has_feeders:
        selection.dropped_iterators = origins
    model = Model(trace.runs, origins, has_feeders, has_other_inputs=False)
    return rewritten(selection, Readers(trace), model).graph
