"""The whole graph of one rewrite."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from migrate_tfdata.flow.graph.runs import KerasCall, Loop, ModelRun, Run, Start
from migrate_tfdata.flow.graph.steps import Call, Function, Op, Step, Take, Use
from migrate_tfdata.flow.graph.streams import Boundary, Pack, Pipeline, Reading, Stream


@dataclass
class Removal:
    """The plumbing that goes."""

    statements: set[ast.stmt] = field(default_factory=set)
    parts: set[ast.AST] = field(default_factory=set)
    """Items of `with` statements, imported names, entries of dicts, and pairs of `a, b = x, y`."""
    kept_calls: list[ast.Call] = field(default_factory=list)
    """Calls inside removed code that did more than build a graph."""
    stop_tests: list[ast.Call] = field(default_factory=list)
    """The calls of `should_stop`."""
    stop_requests: dict[ast.stmt, ast.For | ast.While | None] = field(default_factory=dict)
    """The calls of `request_stop` that carried an error to `join`, or that ended a loop."""
    quiet_ends: set[ast.With] = field(default_factory=set)
    """The sessions that swallowed the end of the data."""


@dataclass
class Graph:
    """All that is rewritten together: the flows that become native, or the pipelines of one model."""

    streams: list[Stream] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    boundaries: list[Boundary] = field(default_factory=list)
    packs: dict[ast.AST, Pack] = field(default_factory=dict)
    """By the first of the expressions that each stands for."""
    branch_inputs: dict[ast.stmt, Pack] = field(default_factory=dict)
    """What a branch reads that stays in the graph, by its first statement."""
    fed_to_graph: list[Stream] = field(default_factory=list)
    """The streams that a model reads."""
    replacements: dict[ast.AST, Pipeline] = field(default_factory=dict)
    """Expressions that become datasets where they stand, such as `make_initializer(...)`."""
    structures: dict[ast.AST, Pipeline] = field(default_factory=dict)
    """For `from_structure` calls, the fed datasets whose types and shapes they were given."""
    feed_keys: dict[ast.AST, str] = field(default_factory=dict)
    """The name that replaces each placeholder which is the key of a dict that stays."""
    starts: list[Start] = field(default_factory=list)
    """Those that no run makes: of one-shot iterators and queues."""
    functions: list[Function] = field(default_factory=list)
    looks: list[Use] = field(default_factory=list)
    """Where plain code only looks at a tensor, for its shape or its type, or to print it."""
    specs: dict[Step, None] = field(default_factory=dict)
    """The steps whose variables stay for that, and hold `TensorSpec`s."""
    questions: dict[ast.expr, Reading] = field(default_factory=dict)
    """The iterators that plain code looks at."""
    keras_calls: list[KerasCall] = field(default_factory=list)
    rewritten: set[ast.AST] = field(default_factory=set)
    """Other expressions with graph values in them that a pass has taken over."""
    model_runs: list[ModelRun] = field(default_factory=list)
    model_inputs: dict[ast.AST, Reading | ast.expr | None] = field(default_factory=dict)
    """The takes that become a model's inputs, each with the dataset that gives their structure.

    That is None for a take that goes through a feeder.
    """
    feeders: set[ast.AST] = field(default_factory=set)
    """The calls that make the streams of `fed_to_graph` which get a feeder, and no `graph_iterator`."""
    stop_handlers: list[ast.ExceptHandler] = field(default_factory=list)
    """They now catch `StopIteration` in place of `OutOfRangeError`."""
    loops: list[Loop] = field(default_factory=list)
    removal: Removal = field(default_factory=Removal)

    def pipelines(self) -> Iterator[Pipeline]:
        for stream in self.streams:
            yield from stream.datasets.values()
        yield from self.replacements.values()
        yield from self.structures.values()

    def uses(self) -> list[Use]:
        """All but those that are the bodies of outlined functions."""
        crossings = (crossing for boundary in self.boundaries for crossing in boundary.crossings)
        return [
            *(run.use for run in self.runs if run.use),
            *self.looks,
            *(use for crossing in crossings for use in crossing.senders.values()),
            *(pack.use for pack in self.packs.values()),
            *(pipeline.builder.use for pipeline in self.pipelines() if pipeline.builder),
        ]

    def spec_variables(self) -> set[ast.AST]:
        """The variables of graph code that stay, to hold a `TensorSpec`."""
        steps = list(self.specs)
        for step in self.specs:
            if isinstance(step, Call):
                steps += step.function.use.steps
        nodes = set[ast.AST]()
        for step in steps:
            if isinstance(step, (Take, Call)):
                nodes.update(*map(ast.walk, step.spelled))
            elif isinstance(step, Op):
                nodes.update(step.targets)
        return nodes
