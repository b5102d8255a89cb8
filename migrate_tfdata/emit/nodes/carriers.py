"""What crosses a boundary in place of a graph value, as its sender and its receiver spell it.

A carrier is a stream that is handed over, or a function that makes the values from a stream's elements.
"""

import ast

from migrate_tfdata.emit.nodes import candidates
from migrate_tfdata.emit.nodes.functions import decorated, function_of_roots
from migrate_tfdata.emit.nodes.maps import mapped
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.flow.graph import (
    Boundary,
    Call,
    Crossing,
    Feed,
    Form,
    Function,
    Graph,
    Handover,
    Reading,
    Route,
    Take,
    Use,
    Wire,
)

Carrier = Handover | Crossing


def carriers_in(boundary: Boundary, slot: int) -> list[Carrier]:
    streams = [one for one in boundary.handovers if one.slot == slot and _has_something_to_send(one)]
    functions = [
        one
        for one in boundary.crossings
        if one.slots[0] == slot and one.form is Form.FUNCTION and one.received
    ]
    return [*streams, *functions]


def _has_something_to_send(handover: Handover) -> bool:
    """The datasets of a `from_structure` iterator travel by themselves, as its initializers did."""
    return handover.is_running or any(reading.stream.has_dataset for reading in handover.senders.values())


def sent(printer: Printer, carrier: Carrier, sender: ast.AST) -> str:
    if isinstance(carrier, Crossing):
        return _sent_function(printer, carrier.senders[sender], sender)
    reading, scope = carrier.senders[sender], printer.facts.scope(sender)
    if carrier.is_running:
        return printer.cursor(reading, scope)
    if not carrier.crossing:
        return printer.dataset(reading)
    is_queue = reading.stream.is_queue and not _is_fetched(printer.graph, carrier.crossing)
    code = mapped(printer, carrier.crossing.senders[sender], printer.dataset(reading), is_queue=is_queue)
    if not (isinstance(sender, (ast.Return, ast.Call)) and printer.is_in_graph_scope(sender)):
        return code
    name = printer.names.variable(scope, (carrier, sender), ["examples", "dataset"])
    printer.insert(sender, f"{name} = {code}", is_eager=True)
    return name


def _is_fetched(graph: Graph, crossing: Crossing) -> bool:
    """Whether a run reads what the crossing makes, so that it does not only go into another queue."""
    readings = (reading for run in graph.runs if run.use for reading in run.use.readings.values())
    return any(reading.stream.mapped_by is crossing for reading in readings)


def _sent_function(printer: Printer, use: Use, sender: ast.AST) -> str:
    if function := _forwarded(use):
        return printer.function(function, use.routes.get(function.home.scope))
    name = printer.names.variable(use.scope, use, candidates.for_function(use), is_private=True)
    if use.node is sender:
        code = function_of_roots(printer, use, converts_feeds=False)
        definition = decorated(printer, sender, name, code)
        is_traced = code.specs is not None
        printer.insert(use.place or sender, definition, after=use.place is not None, is_eager=is_traced)
    return name


def _forwarded(use: Use) -> Function | None:
    """The function that a use only hands its takes and feeds to, and whose results are its own."""
    roots: list[Take | Feed] = [*use.takes, *use.feeds]
    match [step for step in use.steps if step not in roots]:
        case [Call() as call] if not use.is_traced and not any(take.is_list for take in use.takes):
            results = [one if isinstance(one, Wire) else use.inputs.get(one) for one in use.results]
            is_given_roots = [root.outputs for root in roots] == [[wire] for wire in call.arguments]
            return call.function if is_given_roots and results == call.outputs else None
    return None


def received(printer: Printer, carrier: Carrier, receiver: ast.AST) -> str:
    """The target that a carrier is assigned to."""
    if isinstance(carrier, Handover):
        stream = carrier.received[receiver]
        spelled = printer.dataset_or_cursor(Reading(stream, Route()), stream.home.scope)
        return printer.declare(stream.home.scope, stream.home, spelled, stream.is_stored)
    function = carrier.received.get(receiver)
    if function is None:
        return "_"
    return printer.declare(function.home.scope, function.home, printer.function(function), function.is_stored)
