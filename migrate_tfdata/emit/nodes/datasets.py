"""The statements that keep each stream's dataset, and those that start and read its passes."""

import ast

from migrate_tfdata.analysis.values import Dequeue, Queue
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.functions import define, function_of_roots
from migrate_tfdata.emit.nodes.inlining import Inlining
from migrate_tfdata.emit.nodes.maps import mapped
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Form, ModelRun, Pack, Pipeline, Reading, Route, Run, Start, Stream
from migrate_tfdata.flow.queues import thread_inputs
from migrate_tfdata.rules.queues.translate import queue_dataset
from migrate_tfdata.symbols import curated


class Datasets:
    def __init__(self, printer: Printer) -> None:
        self.printer, self.facts, self.graph = printer, printer.facts, printer.graph
        self._inlining = Inlining(printer)
        self._runs: dict[ast.AST, Run] = {run.node: run for run in self.graph.runs}
        runs: list[Run | ModelRun] = [
            *self.graph.runs,
            *(run for run in self.graph.model_runs if run.readings),
        ]
        self._catching = {
            printer.draft(run.node) for run in runs if run.takes and run.end_is_caught and not run.loop
        }
        """The modules in which a handler waits for the error of a take."""

    def write_stream(self, stream: Stream, call: ast.Call) -> None:
        pipeline, printer = stream.datasets[call], self.printer
        if pipeline.builder:
            pipeline.builder.is_stored = stream.is_stored
            code = function_of_roots(printer, pipeline.builder.use, converts_feeds=True)
            is_eager = stream not in self.graph.fed_to_graph
            define(printer, pipeline.builder, printer.dataset_name(stream), code, is_eager=is_eager)
        elif not stream.variable:
            self.keep(stream, call, self._dataset_code(pipeline))

    def keep(self, stream: Stream, node: ast.AST, code: str) -> None:
        """Give a stream its dataset, which stands in the place of `node`."""
        printer = self.printer
        if self._inlining.allows(stream, node, code):
            printer.inlined[stream] = code
            return
        spelled = printer.dataset(Reading(stream, Route()))
        target = printer.declare(stream.home.scope, stream.home, spelled, stream.is_stored)
        if target != code:
            builds_ops = not self.facts.ops.isdisjoint(ast.walk(node))
            printer.insert(node, f"{target} = {code}", is_eager=builds_ops)

    def write_replacement(self, node: ast.AST, pipeline: Pipeline) -> None:
        """`iterator.make_initializer(dataset)` becomes the dataset, or the function that builds it."""
        self.printer.replace(node, self.dataset_or_builder(node, pipeline))
        if not pipeline.queue:
            self.printer.explain(
                node, Code.EAGER_LOOP, "the dataset itself stands for the op that started it"
            )

    def dataset_or_builder(self, node: ast.AST, pipeline: Pipeline) -> str:
        """The code of a pipeline that `node` was given. A builder is defined on the way."""
        printer, builder = self.printer, pipeline.builder
        if not builder:
            return self._dataset_code(pipeline)
        code = function_of_roots(printer, builder.use, converts_feeds=True)
        is_eager = all(feed.placeholder for feed in builder.use.feeds)
        return define(printer, builder, printer.builder_name(node, pipeline), code, is_eager=is_eager)

    def _dataset_code(self, pipeline: Pipeline) -> str:
        printer, queue = self.printer, pipeline.queue
        if queue is None:
            assert pipeline.dataset
            return printer.code(pipeline.dataset)
        examples = {}
        if isinstance(queue, Dequeue) and queue.name in curated.BATCHERS:
            for node in thread_inputs(self.facts, queue):
                pack = pipeline.packs.get(node)
                examples[node] = self.packed(pack, is_queue=True) if pack else None
        printer.explain(queue.site.node, Code.QUEUE_TO_DATASET, "a dataset yields what this queue yielded")
        parts = queue_dataset(
            self._draft_of, queue, examples, pipeline.has_keys, pipeline.readers, pipeline.fillings
        )
        return printer.joined(queue.site.node, parts)

    def _draft_of(self, queue: Queue | Dequeue) -> Draft:
        return self.printer.draft(queue.site.node)

    def packed(self, pack: Pack, is_queue: bool = False) -> str:
        (reading,) = pack.use.readings.values()
        dataset = self.printer.dataset(reading) + ("()" if reading.stream.is_built else "")
        if pack.form is Form.SAME:
            return enclosed(dataset)
        return mapped(self.printer, pack.use, dataset, pack.unwraps, is_queue)

    # Passes.

    def write_start(self, start: Start) -> None:
        printer, stream = self.printer, start.reading.stream
        printer.explain(start.node, Code.EAGER_LOOP, "each pass over a dataset has an iterator of its own")
        if start.is_folded:
            return
        scope = self.facts.scope(start.node)
        cursor = printer.cursor(start.reading, scope)
        if stream.shares_cursor and not stream.cursor_scope:
            printer.declare(scope, stream.home, cursor, stream.is_stored)
        if stream.shares_cursor and stream.home.record and scope is stream.home.scope:
            printer.entry(stream.home.record, cursor)
        iterator = self.iterate(start.node, self.started(start))
        printer.insert(start.node, f"{cursor} = {iterator}", after=start.is_after)

    def started(self, start: Start) -> str:
        """The dataset of one pass."""
        printer, run = self.printer, self._runs.get(start.node)
        dataset = printer.code(start.dataset) if start.dataset else printer.dataset(start.reading)
        if start.builder is None:
            return dataset
        values = [feeds.given(printer, feed, run.fed[feed]) for feed in start.builder] if run else []
        return f"{enclosed(dataset)}({', '.join(values)})"

    def iterate(self, at: ast.AST, dataset: str) -> str:
        draft = self.printer.draft(at)
        if draft.keeps_graph:
            return f"{draft.bridge('batches')}({dataset})"
        return f"{self.printer.builtin('iter', at)}({dataset})"

    def take(self, at: ast.AST, cursor: str, end_is_caught: bool) -> str:
        """Only `get_next` ends the data with the error that a handler expects. A file has one spelling."""
        needs_error = end_is_caught or self.printer.draft(at) in self._catching
        if needs_error or self.printer.names.is_bound_around(self.facts.scope(at), "next"):
            return f"{cursor}.get_next()"
        return f"next({cursor})"
