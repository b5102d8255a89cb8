"""Parameters, arguments and returned values: graph values go, and streams and functions cross in their place."""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.functions import decorated, function_of_roots, mapped
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Boundary, Crossing, Form, Handover, Reading, Route

_WHY = "the data crosses here in place of the session and the graph's values"


class Boundaries:
    def __init__(self, datasets: Datasets) -> None:
        self.datasets, self.printer, self.facts = datasets, datasets.printer, datasets.facts

    def _carriers(self, boundary: Boundary, slot: int) -> list[Handover | Crossing]:
        """A `from_structure` iterator has no dataset. Its datasets travel by themselves, as its initializers did."""
        streams = (one for one in boundary.handovers if one.slot == slot)
        carried = [
            one
            for one in streams
            if one.is_running or any(reading.stream.has_dataset for reading in one.senders.values())
        ]
        return [
            *carried,
            *(
                one
                for one in boundary.crossings
                if one.slots[0] == slot and one.form is Form.FUNCTION and one.received
            ),
        ]

    def _sent(self, carrier: Handover | Crossing, sender: ast.AST) -> str:
        printer = self.printer
        if isinstance(carrier, Crossing):
            use = carrier.senders[sender]
            name = printer.names.variable(use.scope, use, printer.function_names(use), is_private=True)
            if use.node is sender:
                parameters, lines, specs = function_of_roots(printer, use, converts=False)
                definition = decorated(
                    printer, sender, printer.definition(sender, name, parameters, lines), specs
                )
                printer.insert(
                    use.place or sender, definition, after=use.place is not None, is_eager=specs is not None
                )
            return name
        reading = carrier.senders[sender]
        if carrier.is_running:
            return printer.cursor(reading, self.facts.scope(sender))
        if not carrier.crossing:
            return printer.dataset(reading)
        is_queue = (
            not any(
                run.use
                for run in printer.graph.runs
                if carrier.crossing
                and run.use
                and any(one.stream.mapped_by is carrier.crossing for one in run.use.readings.values())
            )
            and reading.stream.is_queue
        )
        code = mapped(printer, carrier.crossing.senders[sender], printer.dataset(reading), is_queue=is_queue)
        if not printer.draft(sender).restructuring.in_graph_scope(
            self.facts.statement(sender)
        ) or not isinstance(sender, (ast.Return, ast.Call)):
            return code
        name = printer.names.variable(self.facts.scope(sender), (carrier, sender), ["examples", "dataset"])
        printer.insert(sender, f"{name} = {code}", is_eager=True)
        return name

    def _received(self, carrier: Handover | Crossing, receiver: ast.AST) -> str:
        printer = self.printer
        if isinstance(carrier, Crossing):
            function = carrier.received.get(receiver)
            return (
                printer.declare(
                    function.home.scope, function.home, printer.function(function, None), function.is_stored
                )
                if function
                else "_"
            )
        stream = carrier.received[receiver]
        reading = Reading(stream, Route())
        spelled = (
            printer.cursor(reading, stream.home.scope) if stream.is_running else printer.dataset(reading)
        )
        return printer.declare(stream.home.scope, stream.home, spelled, stream.is_stored)

    # Calls.

    def _parameter(self, boundary: Boundary, carrier: Handover | Crossing) -> str:
        spelled = self._received(carrier, boundary.scope.node)
        home = carrier.received[boundary.scope.node].home
        is_local = spelled.isidentifier() and not (
            home.outer and carrier.received[boundary.scope.node].is_stored
        )
        return (
            spelled
            if is_local
            else self.printer.names.variable(
                boundary.scope, carrier, [spelled.rpartition(".")[2].lstrip("_")]
            )
        )

    def write_parameters(self, boundary: Boundary) -> None:
        function, printer = boundary.scope.node, self.printer
        assert isinstance(function, FUNCTIONS)
        signature, text = function.args, printer.draft(function).text
        positional = [*signature.posonlyargs, *signature.args]
        defaults = dict(zip(reversed(positional), reversed(signature.defaults), strict=False))
        defaults |= {
            one: default
            for one, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
            if default
        }
        slots = boundary.receivers[function]
        spans = [
            Span(
                text.span(one).start,
                text.with_parentheses(defaults[one]).end if one in defaults else text.span(one).end,
            )
            for one in slots
        ]
        for index in (
            index for index, one in enumerate(slots) if one is signature.vararg or one is signature.kwarg
        ):
            spans[index] = Span(
                text.text.rindex("**" if slots[index] is signature.kwarg else "*", 0, spans[index].start),
                spans[index].end,
            )
        items = {}
        for slot in sorted(boundary.dropped):
            names = [self._parameter(boundary, one) for one in self._carriers(boundary, slot)]
            items[spans[slot]] = ", ".join(
                name + ("=None" if slots[slot] in defaults else "") for name in names
            )
            for carrier, name in zip(self._carriers(boundary, slot), names, strict=True):
                if (kept := self._received(carrier, function)) != name:
                    printer.insert(slots[slot], f"{kept} = {name}")
        self._write_items(function, spans, items)

    def write_arguments(self, boundary: Boundary, call: ast.AST) -> None:
        assert isinstance(call, ast.Call)
        spans = self.printer.draft(call).text.arguments(call)
        holders = {item.value if isinstance(item, ast.keyword) else item: item for item in spans}
        items = {}
        for slot in sorted(boundary.dropped):
            if node := boundary.senders[call][slot]:
                carriers, is_named = self._carriers(boundary, slot), isinstance(holders[node], ast.keyword)
                codes = (
                    f"{self._parameter(boundary, one)}={self._sent(one, call)}"
                    if is_named
                    else self._sent(one, call)
                    for one in carriers
                )
                items[spans[holders[node]]] = ", ".join(codes)
        self._write_items(call, list(spans.values()), items)

    def _write_items(self, node: ast.AST, spans: list[Span], items: dict[Span, str]) -> None:
        draft = self.printer.draft(node)
        for span, code in items.items():
            if code:
                self.printer.replace(node, code, place=span)
        draft.edits += draft.text.removing(spans, [span for span, code in items.items() if not code])
        self.printer.explain(node, Code.EAGER_LOOP, _WHY)

    # Results.

    def write_return(self, boundary: Boundary, statement: ast.AST) -> None:
        assert isinstance(statement, ast.Return) and statement.value
        codes: list[str] = []
        for slot, node in enumerate(boundary.senders[statement]):
            assert node
            codes += (
                [self._sent(one, statement) for one in self._carriers(boundary, slot)]
                if slot in boundary.dropped
                else [self.printer.code(node)]
            )
        self.printer.replace(statement.value if codes else statement, ", ".join(codes) or "return")
        self.printer.explain(statement, Code.EAGER_LOOP, _WHY)

    def write_call(self, boundary: Boundary, call: ast.AST) -> bool:
        """Says whether the call has a statement now."""
        printer, slots = self.printer, boundary.receivers[call]
        carriers = [one for slot in sorted(boundary.dropped) for one in self._carriers(boundary, slot)]
        printer.explain(call, Code.EAGER_LOOP, _WHY)
        is_alone = len(carriers) == 1 and len(boundary.dropped) == len(slots)
        stream = carriers[0].received[call] if is_alone and isinstance(carriers[0], Handover) else None
        if stream and not stream.is_running and slots == [call]:
            self.datasets.keep(stream, call, printer.code(call))
            return True
        targets: list[str] = []
        for slot, node in enumerate(slots):
            targets += (
                [self._received(one, call) for one in self._carriers(boundary, slot)]
                if slot in boundary.dropped
                else [printer.code(node)]
            )
        statement = self.facts.statement(call)
        if slots != [call] and isinstance(statement, ast.Assign):
            text = printer.draft(call).text
            front = Span(text.span(statement).start, text.with_parentheses(call).start)
            printer.replace(statement, f"{', '.join(targets)} = " if targets else "", place=front)
            if (
                stream
                and printer.draft(call).restructuring.in_graph_scope(statement)
                and call in self.facts.ops
            ):
                printer.draft(call).restructuring.eager.add(statement)
        elif targets:
            printer.insert(call, f"{', '.join(targets)} = {printer.code(call)}")
        return bool(targets)

    def write_branch_end(self, boundary: Boundary, sender: ast.AST) -> None:
        (branching,) = boundary.receivers
        for handover in boundary.handovers:
            target, code = self._received(handover, branching), self._sent(handover, sender)
            if target != code:
                self.printer.insert(sender, f"{target} = {code}", after=True, is_eager=True)
