"""Turn a plan into the edits of each module."""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import end_position, position
from migrate_tfdata.analysis.values import DataIterator, Dequeue, Initializer, atoms
from migrate_tfdata.emit.models import bridges
from migrate_tfdata.emit.models.scopes import EagerScopes
from migrate_tfdata.emit.models.steps import Steps, write_models
from migrate_tfdata.emit.nodes import plumbing
from migrate_tfdata.emit.nodes.boundaries import Boundaries
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.functions import with_specs, write_outlined, write_spec
from migrate_tfdata.emit.nodes.keras import write_keras_call
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.nodes.renames import rename_datasets
from migrate_tfdata.emit.nodes.runs import write_run
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Arrival, Boundary, Feed, Pipeline, Reading, Use
from migrate_tfdata.plan.outcome import Plan

Task = tuple[ast.AST, Callable[[], object]]


def write_plan(plan: Plan) -> dict[Module, list[LoopEdit]]:
    """Loops are rebuilt once the statements inside them are in place, so they are returned."""
    loops: dict[Module, list[LoopEdit]] = {}
    for draft in (plan.drafts[module] for module in plan.model_modules if module in plan.drafts):
        write_models(draft)
    for module in plan.lifted:
        bridges.lift_bridges(plan.drafts[module])
    for rewrite in plan.rewrites:
        printer = Printer(rewrite, plan.drafts)
        rename_datasets(printer)
        scopes = (
            EagerScopes(plan.regions, printer)
            if plan.regions and plan.regions.facts is rewrite.facts
            else None
        )
        tasks = list(_Tasks(printer).all())
        tasks += [(node, partial(scopes.hoist, node)) for node in scopes.hoisted()] if scopes else []
        # Code is quoted with the edits that are inside it, so inner code comes first.
        for node, task in sorted(tasks, key=lambda task: _inner_first(task[0])):
            if isinstance(edit := task(), LoopEdit):
                loops.setdefault(printer.facts.module(node), []).append(edit)
        plumbing.remove_statements(printer)
        if scopes:
            scopes.add_blocks()
            for call in plan.eager_seeds:
                seed = printer.code(call.args[0] if call.args else call.keywords[0].value)
                printer.insert(
                    call, f"{printer.draft(call).tf}.random.set_seed({seed})", after=True, is_eager=True
                )
                printer.explain(
                    call, Code.SAME_ORDER, "the pipeline runs eagerly now, and needs this seed too"
                )
    return loops


def _inner_first(node: ast.AST) -> tuple[tuple[int, int], int, int]:
    line, column = position(node)
    return end_position(node), -line, -column


class _Tasks:
    def __init__(self, printer: Printer) -> None:
        self.printer, self.graph, self.facts = printer, printer.graph, printer.facts
        self.datasets = Datasets(printer)

    def all(self) -> Iterator[Task]:
        graph, printer, datasets = self.graph, self.printer, self.datasets
        steps = Steps(datasets)
        yield from ((node, partial(self._write_key, node, key)) for node, key in graph.feed_keys.items())
        yield from (
            (call, partial(plumbing.write_stop_test, printer, call)) for call in graph.removal.stop_tests
        )
        yield from self._datasets()
        yield from self._boundaries()
        yield from ((node, partial(self._write_question, node, one)) for node, one in graph.questions.items())
        yield from ((use.node, partial(self._write_look, use)) for use in graph.looks)
        yield from (
            (self.facts.statement(one.node), partial(write_outlined, printer, one)) for one in graph.functions
        )
        specs = (step for step in graph.specs if not isinstance(step, Feed))
        yield from ((step.node, partial(write_spec, printer, step)) for step in specs)
        yield from ((start.node, partial(datasets.write_start, start)) for start in graph.starts)
        yield from ((run.node, partial(write_run, datasets, run)) for run in graph.runs)
        yield from ((run.node, partial(steps.write, run)) for run in graph.model_runs)
        yield from ((call.node, partial(write_keras_call, datasets, call)) for call in graph.keras_calls)
        yield from (
            (first, partial(bridges.write_branch_inputs, datasets, first, pack))
            for first, pack in graph.branch_inputs.items()
        )
        yield from ((one, partial(self._catch_stop_iteration, one)) for one in graph.stop_handlers)

    def _datasets(self) -> Iterator[Task]:
        graph, datasets, selection = self.graph, self.datasets, self.printer.selection
        for stream in graph.streams:
            write = (
                partial(bridges.write_source, datasets)
                if stream in graph.fed_to_graph
                else datasets.write_stream
            )
            yield from ((call, partial(write, stream, call)) for call in stream.datasets)
        staying = {
            one.site.node: one
            for one in atoms(selection.fed_to_graph - selection.dropped_iterators, DataIterator)
        }
        yield from (
            (node, partial(bridges.write_structure, datasets, one))
            for node, one in staying.items()
            if one.kind.is_structure_only
        )
        yield from (
            (node, partial(datasets.write_replacement, node, one))
            for node, one in graph.structures.items()
            if node not in staying
        )
        for node, pipeline in graph.replacements.items():
            stays = any(
                one.iterator.site.node in staying for one in atoms(self.facts.value(node), Initializer)
            )
            yield (
                node,
                partial(bridges.write_initializer, datasets, node, pipeline)
                if stays
                else partial(self._write_replacement, node, pipeline),
            )
        dequeues = {one.site.node for one in atoms(selection.fed_to_graph, Dequeue)}
        yield from (
            (call, partial(bridges.write_inputs, datasets, call, one))
            for call, one in graph.model_inputs.items()
            if call not in dequeues
        )

    def _boundaries(self) -> Iterator[Task]:
        writer, kept = Boundaries(self.datasets), dict.fromkeys(self.graph.removal.kept_calls)
        results = {}
        for boundary in (
            one
            for one in self.graph.boundaries
            if one.dropped and one.scope.node not in self.graph.removal.statements
        ):
            if boundary.arrival is Arrival.GIVEN:
                yield boundary.receivers[boundary.scope.node][0], partial(writer.write_parameters, boundary)
                yield from (
                    (call, partial(writer.write_arguments, boundary, call)) for call in boundary.senders
                )
            elif boundary.arrival is Arrival.RETURNED:
                yield from ((node, partial(writer.write_return, boundary, node)) for node in boundary.senders)
                results.update(dict.fromkeys(boundary.receivers, boundary))
            else:
                yield from (
                    (node, partial(writer.write_branch_end, boundary, node)) for node in boundary.senders
                )
        for call in {**results, **kept}:
            yield call, partial(self._write_call, writer, results.get(call), call, call in kept)

    def _write_call(
        self, writer: Boundaries, boundary: Boundary | None, call: ast.AST, is_kept: bool
    ) -> None:
        has_statement = (
            boundary
            and not isinstance(self.facts.parent(call), ast.Expr)
            and writer.write_call(boundary, call)
        )
        if is_kept and not has_statement:
            self.printer.insert(call, self.printer.code(call))

    def _write_key(self, node: ast.AST, key: str) -> None:
        self.printer.replace(node, self.printer.draft(node).literal(key))
        self.printer.explain(node, Code.PLACEHOLDER, "this feed has names for its keys now")

    def _write_replacement(self, node: ast.AST, pipeline: Pipeline) -> None:
        self.printer.replace(node, self.datasets.write_replacement(node, pipeline))
        if not pipeline.queue:
            self.printer.explain(
                node, Code.EAGER_LOOP, "the dataset itself stands for the op that started it"
            )

    def _write_question(self, node: ast.expr, reading: Reading) -> None:
        printer, parent = self.printer, self.facts.parent(node)
        code = (
            printer.cursor(reading, self.facts.scope(node))
            if reading.stream.is_running
            else printer.dataset(reading)
        )
        if isinstance(parent, ast.Attribute) and parent.attr.startswith("output_"):
            printer.replace(parent, f"{printer.draft(node).helper(parent.attr)}({code})")
        else:
            printer.replace(node, code)
        printer.explain(node, Code.EAGER_LOOP, "the dataset answers what the iterator was asked")

    def _write_look(self, use: Use) -> None:
        printer, parent = self.printer, self.facts.parent(use.node)
        code = with_specs(printer, use.node, use)
        if isinstance(parent, ast.Attribute) and parent.attr == "get_shape":
            printer.replace(self.facts.parent(parent), f"{code}.shape")
        elif code != printer.code(use.node):
            printer.replace(use.node, code)
        else:
            return
        printer.explain(use.node, Code.EAGER_LOOP, "the element's spec answers this")

    def _catch_stop_iteration(self, handler: ast.ExceptHandler) -> None:
        assert handler.type
        self.printer.replace(handler.type, "StopIteration")
        self.printer.explain(handler, Code.MODEL_STEP, "`next` ends the data with this error")
