"""A placeholder's type, shape and default are now needed where it is fed, so they must be at hand there."""

import ast

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.tensorflow.tensors import dtype_named
from migrate_tfdata.analysis.values import NONE
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import quoted
from migrate_tfdata.flow.graph import Feed, Use
from migrate_tfdata.passes.new_code import all_uses
from migrate_tfdata.passes.operands import Operands


def check_feeds(builder: Builder) -> None:
    graph, operands = builder.graph, Operands(builder.selection)
    for run in graph.runs:
        for feed, fed in run.fed.items():
            may_use_default = fed.node is None or fed.key
            if may_use_default:
                _check_argument(operands, feed, "input", run.scope)
    for use in all_uses(graph):
        for feed in use.feeds:
            if feed.placeholder is None:
                _check_graph_tensor(operands, feed, use)
                continue
            # A placeholder with a default has that default's type.
            gives_the_type = "dtype" if "dtype" in feed.placeholder.arguments else "input"
            _check_argument(operands, feed, gives_the_type, use.scope)
            if feed.checks_shape or use.is_traced or feed in graph.specs:
                _check_argument(operands, feed, "shape", use.scope)


def _check_argument(operands: Operands, feed: Feed, parameter: str, scope: Scope) -> None:
    assert feed.placeholder
    argument = feed.placeholder.arguments.get(parameter)
    if argument is None or argument.value == NONE or (parameter == "dtype" and dtype_named(argument.value)):
        return
    if not argument.node or not _can_be_repeated(operands, argument.node, scope):
        what = quoted(argument.node) if argument.node else f"its `{parameter}`"
        reason = f"this placeholder is made with {what}, which is not at hand where it is fed"
        raise operands.facts.refusal(feed.node, reason, "write that value out, or keep it in a global")


def _can_be_repeated(operands: Operands, code: ast.expr, scope: Scope) -> bool:
    reads_graph_values = any(map(operands.selection.is_gone_node, ast.walk(code)))
    is_visible = operands.is_visible(code, None, scope, None)
    return is_visible and not reads_graph_values and operands.can_wait(code, None)


def _check_graph_tensor(operands: Operands, feed: Feed, use: Use) -> None:
    tensor = feed.node
    if not operands.is_visible(tensor, None, use.scope, None) or not operands.is_stable(tensor, use.node):
        reason = f"{quoted(tensor)} is part of this dataset, and is out of reach where the iterator is made"
        raise operands.facts.refusal(use.node, reason, "make the iterator where the dataset is built")
