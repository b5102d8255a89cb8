"""Build the flow graph of a small program, and print it as text."""

import ast
from textwrap import dedent

import pytest

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.interpreter.program import interpret
from migrate_tfdata.analysis.modules import Dialect, Modules, Syntax
from migrate_tfdata.analysis.survey.focus import focus_on_data
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.files.source import read_source
from migrate_tfdata.flow.assemble import build_graph
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.feeds import plain_dicts
from migrate_tfdata.flow.graph import Call, Copy, Feed, Take
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.selection import Selection

PRELUDE = """\
import tensorflow as tf
numbers = tf.data.Dataset.range(4)
pairs = tf.data.Dataset.from_tensor_slices(([1, 2], [3, 4]))
"""


def selection_of(folder, code, **others):
    """Selects all of a program. `code` follows the prelude in main.py, and each keyword is a module."""
    modules = Modules(folder, read_source)
    for name, text in {"main": PRELUDE + dedent(code), **others}.items():
        path = folder / f"{name}.py"
        path.write_text(dedent(text))
        modules.add(path, Syntax(read_source(path)).summary())
    decide_dialects(modules, Dialect.TF1)
    members = list(modules)
    trace = interpret(modules, members, focus_on_data(members, ()))
    facts = Facts(trace)
    return Selection(
        facts,
        members,
        origins={*trace.iterators, *trace.dequeues},
        others=set(trace.placeholders),
        plain_dicts=plain_dicts(facts, trace.placeholders),
        drops_all_plumbing=True,
    )


def built(folder, code, **others):
    """The `Builder` of a program, with its `graph` as it is before the first pass."""
    selection = selection_of(folder, code, **others)
    return build_graph(selection, Readers(selection.facts.trace))


def graph_of(folder, code, **others):
    return built(folder, code, **others).graph


def refusal_of(folder, code):
    """The reason why a program has no graph."""
    with pytest.raises(RefusalError) as raised:
        built(folder, code)
    return raised.value.reason


def steps_of(use):
    """One line for each step of a use."""
    return [_line(step) for step in use.steps]


def _line(step):
    outputs = ", ".join(wire.name or "_" for wire in step.outputs)
    if isinstance(step, Take):
        return f"take {outputs}"
    if isinstance(step, Copy):
        return f"copy {outputs}"
    if isinstance(step, Feed):
        return f"feed {outputs}"
    if isinstance(step, Call):
        return f"call {outputs} <- {', '.join(wire.name or '_' for wire in step.arguments)}"
    return f"{outputs} = {code_of(step.node)}" if step.target else code_of(step.node)


def code_of(node):
    """The first line of a node's code."""
    return ast.unparse(node).partition("\n")[0]
