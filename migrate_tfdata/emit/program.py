"""Turn a plan into the edits of each module.

Each node of a flow graph gets a task that writes its code. A task may quote the author's code together with
the edits inside it, so the tasks run from the inside out, and otherwise in the order of the text.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import end_position, position
from migrate_tfdata.analysis.values import DataIterator, Dequeue, Initializer, atoms
from migrate_tfdata.emit.models import bridges, sessions, steps
from migrate_tfdata.emit.models.scopes import EagerScopes
from migrate_tfdata.emit.nodes import boundaries, feeds, functions, keras, plumbing, runs, specs, stops
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.nodes.public_names import update_public_names
from migrate_tfdata.emit.nodes.renames import rename_datasets
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.flow.graph import Arrival, Boundary, Feed
from migrate_tfdata.plan.outcome import Plan

Task = tuple[ast.AST, Callable[[], object]]

_SENDER_WRITERS = {
    Arrival.GIVEN: boundaries.write_arguments,
    Arrival.RETURNED: boundaries.write_return,
    Arrival.MERGED: boundaries.write_branch_end,
}


def write_plan(plan: Plan) -> dict[Module, list[LoopEdit]]:
    """Loops are rebuilt once the statements inside them are in place, so they are returned."""
    for module in plan.model_modules:
        if module in plan.drafts:
            sessions.write_models(plan.drafts[module])
    for module in plan.lifted:
        bridges.lift_bridges(plan.drafts[module])
    loops: dict[Module, list[LoopEdit]] = {}
    for rewrite in plan.rewrites:
        for edit in _write_graph(Printer(rewrite, plan.drafts), plan):
            loops.setdefault(rewrite.facts.module(edit.loop.node), []).append(edit)
    return loops


def _write_graph(printer: Printer, plan: Plan) -> list[LoopEdit]:
    rename_datasets(printer)
    tasks, scopes = list(_tasks(Datasets(printer))), None
    if plan.regions and plan.regions.facts is printer.facts:
        scopes = EagerScopes(plan.regions, printer)
        tasks += [(node, partial(scopes.hoist, node)) for node in scopes.hoisted()]
    results = [write() for _, write in sorted(tasks, key=_inner_first)]
    plumbing.remove_plumbing(printer)
    stops.keep_stops(printer)
    for module in printer.selection.modules:
        update_public_names(printer, plan.drafts[module])
    if scopes:
        scopes.add_blocks()
        for call in plan.eager_seeds:
            scopes.repeat_seed(call)
    return [result for result in results if isinstance(result, LoopEdit)]


def _inner_first(task: Task) -> tuple[tuple[int, int], int, int]:
    node, _ = task
    line, column = position(node)
    return end_position(node), -line, -column


def _tasks(datasets: Datasets) -> Iterator[Task]:
    """Tasks of one node run in the order in which they are listed here."""
    printer, graph = datasets.printer, datasets.graph
    for node, key in graph.feed_keys.items():
        yield node, partial(feeds.write_key, printer, node, key)
    for call in graph.removal.stop_tests:
        yield call, partial(stops.write_stop_test, printer, call)
    yield from _stream_tasks(datasets)
    yield from _initializer_tasks(datasets)
    yield from _model_input_tasks(datasets)
    yield from _boundary_tasks(datasets)
    for iterator, reading in graph.questions.items():
        yield iterator, partial(specs.write_question, printer, iterator, reading)
    for use in graph.looks:
        yield use.node, partial(specs.write_look, printer, use)
    for function in graph.functions:
        yield printer.facts.statement(function.node), partial(functions.write_outlined, printer, function)
    for step in graph.specs:
        if not isinstance(step, Feed):
            yield step.node, partial(specs.write_spec, printer, step)
    for start in graph.starts:
        yield start.node, partial(datasets.write_start, start)
    for run in graph.runs:
        yield run.node, partial(runs.write_run, datasets, run)
    yield from _model_tasks(datasets)


def _stream_tasks(datasets: Datasets) -> Iterator[Task]:
    for stream in datasets.graph.streams:
        for call in stream.datasets:
            if stream in datasets.graph.fed_to_graph:
                yield call, partial(bridges.write_source, datasets, stream, call)
            else:
                yield call, partial(datasets.write_stream, stream, call)


def _initializer_tasks(datasets: Datasets) -> Iterator[Task]:
    """For `from_structure`, `make_initializer` and the like. A model keeps the iterators that it reads."""
    graph, selection = datasets.graph, datasets.printer.selection
    kept_iterators = atoms(selection.fed_to_graph - selection.dropped_iterators, DataIterator)
    kept = {iterator.site.node: iterator for iterator in kept_iterators}
    for node, iterator in kept.items():
        if iterator.kind.is_structure_only:
            yield node, partial(bridges.write_structure, datasets, iterator)
    for node, pipeline in graph.structures.items():
        if node not in kept:
            yield node, partial(datasets.dataset_or_builder, node, pipeline)
    for node, pipeline in graph.replacements.items():
        initializers = atoms(datasets.facts.value(node), Initializer)
        if any(initializer.iterator.site.node in kept for initializer in initializers):
            yield node, partial(bridges.write_initializer, datasets, node, pipeline)
        else:
            yield node, partial(datasets.write_replacement, node, pipeline)


def _model_input_tasks(datasets: Datasets) -> Iterator[Task]:
    """A dequeue is both a stream's source and its take, and is written as the source."""
    printer = datasets.printer
    dequeues = {dequeue.site.node for dequeue in atoms(printer.selection.fed_to_graph, Dequeue)}
    for call, structure in printer.graph.model_inputs.items():
        if call not in dequeues:
            yield call, partial(bridges.write_inputs, printer, call, structure)


def _boundary_tasks(datasets: Datasets) -> Iterator[Task]:
    printer, removal = datasets.printer, datasets.graph.removal
    returned_to: dict[ast.AST, Boundary] = {}
    for boundary in datasets.graph.boundaries:
        function = boundary.scope.node
        if not boundary.dropped or function in removal.statements:
            continue
        if boundary.arrival is Arrival.GIVEN:
            yield boundary.receivers[function][0], partial(boundaries.write_parameters, printer, boundary)
        elif boundary.arrival is Arrival.RETURNED:
            returned_to.update(dict.fromkeys(boundary.receivers, boundary))
        for sender in boundary.senders:
            yield sender, partial(_SENDER_WRITERS[boundary.arrival], printer, boundary, sender)
    for call in dict.fromkeys([*returned_to, *removal.kept_calls]):
        is_kept = call in removal.kept_calls
        yield call, partial(boundaries.write_call, datasets, returned_to.get(call), call, is_kept)


def _model_tasks(datasets: Datasets) -> Iterator[Task]:
    graph, step_writer = datasets.graph, steps.Steps(datasets)
    for run in graph.model_runs:
        yield run.node, partial(step_writer.write, run)
    for call in graph.keras_calls:
        yield call.node, partial(keras.write_keras_call, datasets, call)
    for first, pack in graph.branch_inputs.items():
        yield first, partial(bridges.write_branch_inputs, datasets, first, pack)
    for handler in graph.stop_handlers:
        yield handler, partial(steps.catch_stop_iteration, datasets.printer, handler)
