"""The flow graph. Each of its nodes points at an expression of the original program.

    x = iterator.get_next()             a take, from the stream of `iterator`
    scale = tf.placeholder(tf.int64)    a feed
    y = x * scale                       an op
    sess.run(iterator.initializer)      a run that holds a start
    sess.run(y, {scale: 2})             a run that holds a use of those three steps

`steps.py` has the computation. A **take** takes an element, a **feed** stands for a placeholder, and an
**op** computes from those. A **wire** carries a value from one such **step** to another. A **use** needs some
values, and lists the steps that make them.

`streams.py` has the data. A **stream** is a dataset as one function holds it. A **crossing** sends the values
of a use to another function, and a **pack** makes a dataset of them, for a batching op or for Keras.

`runs.py` has what sessions did. A **run** hands the values of a use to Python. A **start** begins a pass over
a stream, and a **loop** reads a pass to its end.

`places.py` says where new variables live, and how other code reaches them.

A function has one text however often it is called, so one node stands for all the calls that reach it.
"""

from migrate_tfdata.flow.graph.places import Home, Route
from migrate_tfdata.flow.graph.program import Graph, Removal
from migrate_tfdata.flow.graph.runs import Ending, Fed, KerasCall, Loop, ModelRun, Run, Start
from migrate_tfdata.flow.graph.steps import Call, Copy, Feed, Function, Op, Step, Take, Use, Wire
from migrate_tfdata.flow.graph.streams import (
    Arrival,
    Boundary,
    Crossing,
    Form,
    Handover,
    Pack,
    Pipeline,
    Reading,
    Stream,
)

__all__ = [
    "Arrival",
    "Boundary",
    "Call",
    "Copy",
    "Crossing",
    "Ending",
    "Fed",
    "Feed",
    "Form",
    "Function",
    "Graph",
    "Handover",
    "Home",
    "KerasCall",
    "Loop",
    "ModelRun",
    "Op",
    "Pack",
    "Pipeline",
    "Reading",
    "Removal",
    "Route",
    "Run",
    "Start",
    "Step",
    "Stream",
    "Take",
    "Use",
    "Wire",
]
