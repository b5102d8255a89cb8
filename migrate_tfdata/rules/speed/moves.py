"""Find the maps that provably yield the same batches when they come after the batching."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.tensorflow.tensors import common_type
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import (
    NONE,
    Const,
    Container,
    Dataset,
    Value,
    exact_items,
    leaves,
)
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.rules.behaviour.pipelines import constant
from migrate_tfdata.rules.speed.functions import mapped_function, maps_only
from migrate_tfdata.rules.speed.routes import Route, Routes, call_of, feeders, is_blind, receiver_of
from migrate_tfdata.rules.speed.row_ops import Batching
from migrate_tfdata.rules.speed.rows import Layout, NotRowwiseError, Rows, require
from migrate_tfdata.rules.speed.vectorize import Proof


@dataclass(eq=False)
class Move:
    route: Route
    proof: Proof

    @property
    def call(self) -> ast.Call:
        return call_of(self.route.maps[0])

    @property
    def module(self) -> Module:
        return self.route.frame.module


def provable_moves(trace: Trace, draft_of: Callable[[Module], Draft]) -> Iterator[Move]:
    """One for each place in the code, if it is right however that place is reached."""
    places: dict[ast.AST, list[Dataset]] = {}
    for stage in trace.datasets:
        if stage.op in ("map", "map_and_batch"):
            places.setdefault(stage.site.node, []).append(stage)
    finder = Routes(trace)
    routes = {node: [finder.starting_at(stage) for stage in stages] for node, stages in places.items()}
    # Pipelines that share a function need the same edits in it.
    static = {
        _function_node(route.maps[0])
        for found in routes.values()
        for route in found
        if route and any(map(_drops_remainder, route.batches))
    }
    for found in routes.values():
        try:
            moves = [_proved(route, draft_of, static) for route in found]
        except NotRowwiseError:
            continue
        if all(_outline(move) == _outline(moves[0]) for move in moves):
            yield moves[0]


def _outline(move: Move) -> object:
    stages = [stage.site.node for stage in (*move.route.maps, *move.route.batches)]
    return stages, {function.node: edits for function, edits in move.proof.edits.items()}


def _proved(route: Route | None, draft_of: Callable[[Module], Draft], static: set[ast.AST | None]) -> Move:
    if route is None:
        raise NotRowwiseError
    first = route.maps[0]
    # In a graph, the other ops' seeds depend on the order in which the ops were built.
    is_in_graph = any(frame.module.dialect.builds_graphs for frame in route.frame.callers())
    require(not (is_in_graph and first.site.node in route.frame.ops))
    require(not any(stage.is_random or stage.sources for stage in route.maps))
    require(any(_size(batch) != (Const(1),) for batch in route.batches))
    # Python code could tell that the pipeline now reads further ahead.
    require(not any(stage.calls_python for stage in route.maps[-1].upstream()))

    batching = Batching(_function_node(first) in static, has_scalar_records(first))
    batching.are_equally_long = _has_fixed_length_records(first)
    proof, rows = Proof(draft_of, batching), Rows(is_record=True)
    for stage in route.maps:
        rows = _through(proof, stage, rows)
        require(batching.parses)
    layouts = {part.layout for part in rows.walk()}
    for batch in route.batches:
        if batch.op == "padded_batch":
            require(Layout.SPARSE not in layouts and _pads_with_zeros_to_longest(batch))
        else:
            require(Layout.PADDED not in layouts)
    if all(batch.op != "padded_batch" for batch in route.batches):
        # Tensors of different sizes could not have been batched.
        batching.unsized -= {call for part in rows.walk() for call in part.decodings}
    require(not batching.unsized)
    return Move(route, proof)


def _readers(stage: Dataset) -> list[Dataset]:
    return [one for one in feeders(stage) if not is_blind(one)]


def _has_fixed_length_records(stage: Dataset) -> bool:
    return [one.op for one in _readers(stage)] == ["FixedLengthRecordDataset"] and _knows_its_inputs(stage)


def _knows_its_inputs(stage: Dataset) -> bool:
    takers = [stage, *filter(is_blind, feeders(stage))]
    given = (one.site.frame.values[receiver_of(call_of(one))] for one in takers)
    return all(isinstance(atom, Dataset) for value in given for atom in value)


def has_scalar_records(stage: Dataset) -> bool:
    return _knows_its_inputs(stage) and all(common_type(one.element)[1] == 0 for one in _readers(stage))


def _size(batch: Dataset) -> Value:
    size = batch.arguments.get("batch_size") or batch.arguments.get("first")
    return size.value if size else ()


def _drops_remainder(batch: Dataset) -> bool:
    is_positional = batch.op == "batch" and len(call_of(batch).args) > 1
    return is_positional or constant(batch, "drop_remainder", False) is not False


def _pads_with_zeros_to_longest(batch: Dataset) -> bool:
    shapes = batch.arguments.get("padded_shapes")
    if not batch.arguments.keys() <= {"batch_size", "padded_shapes", "drop_remainder"}:
        return False
    # A display can be deleted without leaving a variable unused.
    return shapes is None or (
        isinstance(shapes.node, (ast.Dict, ast.List, ast.Tuple))
        and all(atom in (*NONE, Const(-1)) for atom in leaves(shapes.value))
    )


def _function_node(stage: Dataset) -> ast.AST | None:
    function, _ = mapped_function(stage)
    return function.node if function else None


def _through(proof: Proof, stage: Dataset, element: Rows) -> Rows:
    function, taken = mapped_function(stage)
    frame, call = stage.site.frame, call_of(stage)
    if function is None:
        raise NotRowwiseError
    require(maps_only(stage, function))
    signature = function.node.args
    require(not signature.vararg and not signature.posonlyargs)
    elements = {atom for earlier in stage.inputs for atom in earlier.element}
    spread = [exact_items((one,)) for one in elements if isinstance(one, Container) and one.kind == "tuple"]
    parts = [element]
    if spread:
        require(not element.is_record and len(elements) == 1 and spread[0])
        require(not any(getattr(one, "cls", None) for one in elements))
        parts = [element.part(index) for index in range(len(spread[0] or ()))]
    arguments = dict(zip((parameter.arg for parameter in signature.args[taken:]), parts, strict=False))
    require(len(arguments) == len(parts))
    if isinstance(function.node, ast.Lambda):
        return proof.through_lambda(function, arguments)
    callees = frame.callees.get(call, [])
    require(len(callees) == 1)
    return proof.through_def(callees[0], arguments)
