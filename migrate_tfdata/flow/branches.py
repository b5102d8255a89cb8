"""A program may batch a queue's elements in one mode, and hand them to its model one by one in another.

    if mode == "train":
        images = tf.train.batch([image], 8)
    else:
        images = tf.stack([image, flipped(image)])

The second branch stays graph code, and opens with a take of its own for the variables that it reads.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.values import Dequeue, Tensor, atoms, leaves, sources_of
from migrate_tfdata.flow.facts import Facts, own_nodes, quoted
from migrate_tfdata.flow.reading import queue_inputs
from migrate_tfdata.flow.selection import Selection

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder


def graph_branches(selection: Selection) -> dict[ast.stmt, list[ast.stmt]]:
    facts, found = selection.facts, {}
    batching = [one for one in atoms(selection.fed_to_graph, Dequeue) if queue_inputs(one)]
    for batch in batching:
        for block in _other_branches(facts, batch.site.node):
            nodes = list(own_nodes(block))
            is_used = any(not sources_of(facts.value(node)).isdisjoint(queue_inputs(batch)) for node in nodes)
            if is_used and not any(one.site.node in nodes for one in facts.trace.dequeues):
                found[block[0]] = block
    return found


def _other_branches(facts: Facts, node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Those that are not run when a node is."""
    for branching in (one for one in facts.ancestors(node) if isinstance(one, ast.If)):
        is_in_body = any(facts.is_inside(node, one) for one in branching.body)
        other = branching.orelse if is_in_body else branching.body
        while other and isinstance(other[0], ast.If) and facts.is_elif(other[0]):
            yield other[0].body
            other = other[0].orelse
        yield from [other] if other else []


def add_branch_inputs(builder: Builder) -> None:
    facts, selection = builder.facts, builder.selection
    for first, block in selection.graph_branches.items():
        reads: dict[str, ast.expr] = {}
        for node in sorted(
            (one for one in own_nodes(block) if isinstance(one, (ast.Name, ast.Attribute))), key=position
        ):
            is_earlier = any(
                not selection.is_in_graph_branch(found.site.node) for found in facts.reaching(node)
            )
            if is_earlier and selection.is_lazy(facts.value(node)):
                reads.setdefault(ast.unparse(node), node)
        results = sorted(
            reads.values(), key=lambda node: min(found.site.time for found in facts.reaching(node))
        )
        builder.graph.branch_inputs[first] = builder.pack(facts.frames[facts.scope(first)], first, results)


def check_apart(selection: Selection) -> None:
    """What leaves a graph that stays must not be mixed with anything in it, except by way of such a branch."""
    facts = selection.facts
    is_partial = (selection.origins or selection.others) and not selection.drops_all_plumbing
    for node, value in facts.values.items() if is_partial else ():
        tensors = atoms(leaves(value) if selection.graph_branches else value, Tensor)
        if selection.graph_branches:
            is_mixed = any(map(selection.stays, tensors)) and any(
                selection.is_gone_definition(one.site.node) and selection.is_lazy(one.value)
                for one in facts.reaching(node)
            )
        else:
            is_mixed = any(selection.stays(one) and any(map(selection.has, one.sources)) for one in tensors)
        if is_mixed:
            reason = f"{quoted(node)} uses a part of the pipeline together with the graph's own values"
            raise facts.refusal(node, reason, "let the graph use only what the last stage gives")
