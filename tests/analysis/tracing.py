"""Interpret a small program, and look up what the analysis found in it."""

import ast
from textwrap import dedent

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.modules import Dialect, Modules, Syntax
from migrate_tfdata.analysis.survey.focus import focus_on_data
from migrate_tfdata.analysis.values import (
    GraphState,
    Pull,
    atoms,
    certain_sources,
    is_tensorflow_object,
    leaves,
    sources_of,
)
from migrate_tfdata.files.source import read_source

PRELUDE = """\
import argparse, copy, json, logging
import tensorflow as tf
a = tf.data.Dataset.range(3).make_one_shot_iterator().get_next()
b = tf.data.Dataset.range(4).make_one_shot_iterator().get_next()
sess = tf.Session()
"""
TAKES = {3: "a", 4: "b"}


def trace_of(folder, code, others=None, left_out=(), keeps_graph=False):
    """`code` follows the prelude in main.py. The `left_out` files are in the project, but are not run."""
    modules = Modules(folder, read_source)
    for name, text in {"main.py": PRELUDE + dedent(code), **(others or {})}.items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(dedent(text))
        modules.add(path, Syntax(read_source(path)).summary())
    decide_dialects(modules, Dialect.TF1)
    members = [module for module in modules if module.path not in [folder / name for name in left_out]]
    return interpret(modules, members, focus_on_data(members, members if keeps_graph else ()))


def fetched(trace):
    return trace.runs[-1].fetches.value


def possible_takes(trace):
    """Which of `a` and `b` the last run may take."""
    return _names(sources_of(fetched(trace)))


def certain_takes(trace):
    return _names(certain_sources(fetched(trace)))


def may_read_any_input(trace):
    return any(state.may_read_inputs for state in atoms(sources_of(fetched(trace)), GraphState))


def _names(sources):
    return "".join(sorted(TAKES[pull.site.node.lineno] for pull in atoms(sources, Pull)))


def escaped(trace):
    """The code that hands something of TensorFlow's to unknown code."""
    return [
        ast.unparse(node)
        for frame in trace.frames
        for node, value in frame.escapes.items()
        if any(map(is_tensorflow_object, leaves(value)))
    ]
