"""A program may batch a queue's elements in one mode, and hand them to its model one by one in another.

    if mode == "train":
        images = tf.train.batch([image], 8)
    else:
        images = tf.stack([image, flipped(image)])

The second branch stays graph code, and opens with a take of its own for the variables that it reads.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.values import Dequeue, Tensor, Value, atoms, leaves, sources_of
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, own_nodes, quoted
from migrate_tfdata.flow.reading import queue_inputs
from migrate_tfdata.flow.selection import Selection


def graph_branches(selection: Selection) -> dict[ast.stmt, list[ast.stmt]]:
    """By their first statements."""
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
    for branching in facts.ancestors(node):
        if not isinstance(branching, ast.If):
            continue
        is_in_body = any(facts.is_inside(node, one) for one in branching.body)
        other = branching.orelse if is_in_body else branching.body
        while other and isinstance(other[0], ast.If) and facts.is_elif(other[0]):
            yield other[0].body
            other = other[0].orelse
        if other:
            yield other


def add_branch_inputs(builder: Builder) -> None:
    facts = builder.facts
    for first, block in builder.selection.graph_branches.items():
        inputs = _inputs_of(builder.selection, block)
        builder.graph.branch_inputs[first] = builder.pack(facts.frames[facts.scope(first)], first, inputs)


def _inputs_of(selection: Selection, block: list[ast.stmt]) -> list[ast.expr]:
    """A read of each lazy variable that a branch gets from earlier code, in the order of their making."""
    facts = selection.facts
    names = [node for node in own_nodes(block) if isinstance(node, ast.expr) and facts.is_variable(node)]
    reads: dict[str, ast.expr] = {}
    for node in sorted(names, key=position):
        is_earlier = any(not selection.is_in_graph_branch(found.site.node) for found in facts.reaching(node))
        if is_earlier and selection.is_lazy(facts.value(node)):
            reads.setdefault(ast.unparse(node), node)
    return sorted(reads.values(), key=lambda node: min(found.site.time for found in facts.reaching(node)))


def check_apart(selection: Selection) -> None:
    """What leaves a graph that stays must not be mixed with anything in it, except in such a branch."""
    if selection.drops_all_plumbing or not (selection.origins or selection.others):
        return
    for node, value in selection.facts.values.items():
        if _is_mixed(selection, node, value):
            reason = f"{quoted(node)} uses a part of the pipeline together with the graph's own values"
            raise selection.facts.refusal(node, reason, "let the graph use only what the last stage gives")


def _is_mixed(selection: Selection, node: ast.AST, value: Value) -> bool:
    if not selection.graph_branches:
        tensors = atoms(value, Tensor)
        return any(selection.stays(one) and any(map(selection.has, one.sources)) for one in tensors)
    if not any(map(selection.stays, leaves(value))):
        return False
    lazy = (found for found in selection.facts.reaching(node) if selection.is_lazy(found.value))
    return any(selection.is_gone_definition(found.site.node) for found in lazy)
