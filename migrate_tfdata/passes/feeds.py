"""A placeholder's type, shape and default are now needed where it is fed."""

import ast

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.tensorflow.tensors import dtype_named
from migrate_tfdata.analysis.values import NONE
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import quoted
from migrate_tfdata.flow.graph import Feed, Use
from migrate_tfdata.passes.operands import Operands


def check_feeds(builder: Builder) -> None:
    graph, operands = builder.graph, Operands(builder.selection)
    wanted: list[tuple[Feed, str, Scope]] = []
    for run in graph.runs:
        for feed, fed in run.fed.items():
            wanted += [(feed, "input", run.scope)] if fed.node is None or fed.key else []
    for use in (*graph.uses(), *(function.use for function in graph.functions)):
        for feed in use.feeds:
            if feed.placeholder is None:
                _check_graph_tensor(builder, operands, feed, use)
                continue
            wanted += [(feed, "dtype" if "dtype" in feed.placeholder.arguments else "input", use.scope)]
            wanted += (
                [(feed, "shape", use.scope)]
                if feed.checks_shape or use.is_traced or feed in graph.specs
                else []
            )
    for feed, parameter, scope in wanted:
        assert feed.placeholder
        argument = feed.placeholder.arguments.get(parameter)
        if (
            argument is None
            or argument.value == NONE
            or (parameter == "dtype" and dtype_named(argument.value))
        ):
            continue
        node = argument.node
        is_there = node and operands.is_visible(node, None, scope, None) and operands.is_stable(node, None)
        if (
            not (node and is_there)
            or operands.has_effects(node)
            or any(map(builder.selection.is_gone_node, ast.walk(node)))
        ):
            what = quoted(node) if node else f"its `{parameter}`"
            reason = f"this placeholder is made with {what}, which is not at hand where it is fed"
            raise builder.facts.refusal(feed.node, reason, "write that value out, or keep it in a global")


def _check_graph_tensor(builder: Builder, operands: Operands, feed: Feed, use: Use) -> None:
    is_there = operands.is_visible(feed.node, None, use.scope, None) and operands.is_stable(
        feed.node, use.node
    )
    if not is_there:
        reason = (
            f"{quoted(feed.node)} is part of this dataset, and is out of reach where the iterator is made"
        )
        raise builder.facts.refusal(use.node, reason, "make the iterator where the dataset is built")
