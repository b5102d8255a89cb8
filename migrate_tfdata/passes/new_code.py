"""Where the new code stands, and which of the old expressions it has taken over. None of that is plumbing."""

import ast
from collections.abc import Iterator

from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.graph import Arrival, Boundary, Graph, Op, Use
from migrate_tfdata.passes.operands import Operands


def all_uses(graph: Graph) -> list[Use]:
    """Those of the graph, and the bodies of the functions that ops have become."""
    return [*graph.uses(), *(function.use for function in graph.functions)]


def code_of_uses(graph: Graph) -> Iterator[tuple[ast.AST, Op | Use]]:
    """The ops and the results that are written anew, each with what knows its wires."""
    for use in all_uses(graph):
        yield from ((step.node, step) for step in use.steps if isinstance(step, Op))
        yield from ((result, use) for result in use.results if isinstance(result, ast.expr))


def written_nodes(builder: Builder) -> set[ast.AST]:
    """The expressions that the new code has somewhere."""
    operands = Operands(builder.selection)
    written: set[ast.AST] = set()
    for code, user in code_of_uses(builder.graph):
        written.update(operands.plain_parts(code, user))
    for copied in filter(None, _copied_code(builder.graph)):
        written.update(ast.walk(copied))
    return written


def _copied_code(graph: Graph) -> Iterator[ast.expr | None]:
    """What is written as it was: fed values, datasets, and the arguments of queues."""
    for run in graph.runs:
        yield from (fed.node for fed in run.fed.values())
        yield from (start.dataset for start in run.starts)
    yield from (pipeline.dataset for pipeline in graph.pipelines() if not pipeline.builder)
    made = [pair for stream in graph.streams for pair in stream.datasets.items()]
    for call, pipeline in (*graph.replacements.items(), *made):
        if not pipeline.queue:
            continue
        for name, argument in pipeline.queue.arguments.items():
            if not name.startswith("tensors"):
                yield argument.node
        if isinstance(call, ast.Call):
            yield call.func


def occupied_statements(facts: Facts, graph: Graph) -> set[ast.AST]:
    """The statements beside which new code stands."""
    made = [*(function.node for function in graph.functions), *(start.node for start in graph.starts)]
    nodes = [node for node in made if not isinstance(node, ast.arg)]
    nodes += [call for stream in graph.streams if not stream.variable for call in stream.datasets]
    nodes += [step.node for step in graph.specs if isinstance(step, Op)]
    nodes += [run.node for run in graph.runs if run.starts]
    nodes += [use.place for use in all_uses(graph) if use.place]
    occupied: set[ast.AST] = {*map(facts.statement, nodes), *graph.removal.stop_requests}
    for boundary in graph.boundaries:
        if boundary.arrival is Arrival.MERGED and carries_values(boundary):
            occupied.update(boundary.senders)
    return occupied


def carries_values(boundary: Boundary) -> bool:
    """Whether a stream or a function crosses it in the new code."""
    return bool(boundary.handovers) or any(crossing.received for crossing in boundary.crossings)
