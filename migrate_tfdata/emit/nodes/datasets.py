"""The statements that keep each stream's dataset, and those that start its passes."""

import ast

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.values import Dequeue, Queue
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.functions import define, function_of_roots, mapped
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Form, Pack, Pipeline, Reading, Route, Run, Start, Stream, Take
from migrate_tfdata.flow.queues import thread_inputs
from migrate_tfdata.rules.queues.translate import queue_dataset
from migrate_tfdata.symbols import curated

_LONGEST_INLINED = 44


class Datasets:
    def __init__(self, printer: Printer) -> None:
        self.printer, self.facts, self.graph = printer, printer.facts, printer.graph
        self._runs: dict[ast.AST, Run] = {run.node: run for run in self.graph.runs}
        self._mentions: dict[Stream, list[ast.AST]] = {}
        """The places at which the new code needs each dataset."""
        for stream, node in self._all_mentions():
            self._mentions.setdefault(stream, []).append(node)

    def _all_mentions(self) -> list[tuple[Stream, ast.AST]]:
        graph = self.graph
        folded: dict[int, ast.AST] = {id(start): loop.node for loop in graph.loops for start in loop.starts}
        folded |= {id(start): run.node for run in graph.runs for start in run.peeks.values()}
        starts = [*graph.starts, *(start for run in graph.runs for start in run.starts)]
        found = [(one.reading.stream, folded.get(id(one), one.node)) for one in starts if not one.dataset]
        handovers = (handover for boundary in graph.boundaries for handover in boundary.handovers)
        found += [
            (reading.stream, node)
            for one in handovers
            if not one.is_running
            for node, reading in one.senders.items()
        ]
        found += [
            (reading.stream, pack.use.node)
            for pack in graph.packs.values()
            for reading in pack.use.readings.values()
        ]
        takes = [
            *(one for one in graph.specs if isinstance(one, Take)),
            *(take for use in graph.uses() if use.is_traced for take in use.takes),
        ]
        asked = [*(take.reading for take in takes), *graph.questions.values(), *graph.model_inputs.values()]
        found += [
            (one.stream, one.stream.node) for one in asked if isinstance(one, Reading) for _ in range(2)
        ]
        return found

    def keep(self, stream: Stream, node: ast.AST, code: str, after: bool = False) -> None:
        """Give a stream its dataset, which stands in the place of `node`."""
        printer = self.printer
        if len(stream.datasets) < 2 and self._can_inline(stream, node, code):
            printer.inlined[stream] = code
            return
        name = printer.declare(
            stream.home.scope, stream.home, printer.dataset(Reading(stream, Route())), stream.is_stored
        )
        if name != code:
            printer.insert(
                node,
                f"{name} = {code}",
                after=after,
                is_eager=not self.facts.ops.isdisjoint(ast.walk(node)) or after,
            )

    def _can_inline(self, stream: Stream, node: ast.AST, code: str) -> bool:
        mentions, facts = self._mentions.get(stream, []), self.facts
        if (
            len(mentions) != 1
            or isinstance(mentions[0], ast.arg)
            or stream.is_stored
            or self.printer.draft(node).restructuring.in_graph_scope(facts.statement(node))
        ):
            return False
        first, last = facts.statement(node), facts.statement(mentions[0])
        if (
            isinstance(first, ast.If)
            or isinstance(last, (ast.For, ast.While, ast.With))
            or last not in facts.block(first)
        ):
            return False
        block = facts.block(first)
        between = block[block.index(first) + 1 : block.index(last)]
        has_function = any(
            contains(statement, function.node)
            for statement in (first, *between)
            for function in self.graph.functions
        )
        is_sent = isinstance(last, ast.Return) or first is last
        is_plain = all(
            one in self.graph.removal.statements and facts.effects.isdisjoint(ast.walk(one))
            for one in between
        )
        return (
            is_plain and not has_function and "\n" not in code and (is_sent or len(code) <= _LONGEST_INLINED)
        )

    def write_stream(self, stream: Stream, call: ast.Call) -> None:
        pipeline, printer = stream.datasets[call], self.printer
        if pipeline.builder:
            pipeline.builder.is_stored = stream.is_stored
            parameters, lines, specs = function_of_roots(printer, pipeline.builder.use, converts=True)
            define(
                printer,
                pipeline.builder,
                printer.dataset_name(stream),
                parameters,
                lines,
                specs,
                is_eager=stream not in self.graph.fed_to_graph,
            )
        elif not stream.variable:
            self.keep(stream, call, self.code_of(pipeline))

    def write_replacement(self, node: ast.AST, pipeline: Pipeline) -> str:
        """`iterator.make_initializer(dataset)` becomes the dataset, or the function that builds it."""
        printer = self.printer
        if not pipeline.builder:
            return self.code_of(pipeline)
        parts = function_of_roots(printer, pipeline.builder.use, converts=True)
        return define(
            printer,
            pipeline.builder,
            printer.builder_name(node, pipeline),
            *parts,
            is_eager=not any(feed.placeholder is None for feed in pipeline.builder.use.feeds),
        )

    def code_of(self, pipeline: Pipeline) -> str:
        printer, made = self.printer, pipeline.queue
        if made is None:
            assert pipeline.dataset
            return printer.code(pipeline.dataset)
        inputs = (
            thread_inputs(self.facts, made)
            if isinstance(made, Dequeue) and made.name in curated.BATCHERS
            else []
        )
        examples = {
            node: self.packed(pipeline.packs[node], is_queue=True) if node in pipeline.packs else None
            for node in inputs
        }
        printer.explain(made.site.node, Code.QUEUE_TO_DATASET, "a dataset yields what this queue yielded")
        return printer.joined(
            made.site.node, queue_dataset(self._draft_of, made, examples, pipeline.has_keys, pipeline.readers)
        )

    def _draft_of(self, made: Queue | Dequeue) -> Draft:
        return self.printer.draft(made.site.node)

    def packed(self, pack: Pack, is_queue: bool = False) -> str:
        (reading,) = pack.use.readings.values()
        dataset = self.printer.dataset(reading) + ("()" if reading.stream.is_built else "")
        return (
            enclosed(dataset)
            if pack.form is Form.SAME
            else mapped(self.printer, pack.use, dataset, pack.unwraps, is_queue)
        )

    # Passes.

    def started(self, start: Start) -> str:
        """The dataset of one pass."""
        printer, run = self.printer, self._runs.get(start.node)
        dataset = printer.code(start.dataset) if start.dataset else printer.dataset(start.reading)
        if start.builder is None:
            return dataset
        values = (feeds.given(printer, feed, run.fed[feed]) for feed in start.builder if run)
        return f"{enclosed(dataset)}({', '.join(values)})"

    def iterate(self, at: ast.AST, dataset: str) -> str:
        draft = self.printer.draft(at)
        if draft.keeps_graph:
            return f"{draft.bridge('batches')}({dataset})"
        return (
            f"iter({dataset})"
            if self.printer.builtin("iter", self.facts.scope(at))
            else f"{enclosed(dataset)}.__iter__()"
        )

    def write_start(self, start: Start) -> None:
        printer, stream = self.printer, start.reading.stream
        printer.explain(start.node, Code.EAGER_LOOP, "each pass over a dataset has an iterator of its own")
        if not start.is_folded:
            scope = self.facts.scope(start.node)
            cursor = printer.cursor(start.reading, scope)
            cursor = (
                printer.declare(scope, stream.home, cursor, stream.is_stored)
                if stream.shares_cursor and not stream.cursor_scope
                else cursor
            )
            if stream.home.record and stream.shares_cursor and scope is stream.home.scope:
                printer.entry(stream.home.record, cursor)
            printer.insert(
                start.node,
                f"{cursor} = {self.iterate(start.node, self.started(start))}",
                after=start.is_after,
            )

    def take(self, at: ast.AST, cursor: str, end_is_caught: bool) -> str:
        """Only `get_next` ends the data with the error that a handler expects. A file has one spelling."""
        draft = self.printer.draft(at)
        runs = (
            run
            for run in (*self.graph.runs, *self.graph.model_runs)
            if run.end_is_caught and not run.loop and (isinstance(run, Run) or run.readings)
        )
        needs_error = end_is_caught or any(
            self.printer.draft(run.node) is draft and run.takes for run in runs
        )
        return (
            f"next({cursor})"
            if self.printer.builtin("next", self.facts.scope(at)) and not needs_error
            else f"{cursor}.get_next()"
        )
