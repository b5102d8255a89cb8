"""Parameters, arguments and returned values: graph values go, and their carriers cross in their place.

def evaluate(sess, images, labels):   ->  def evaluate(iterator):
images, labels = inputs(path)         ->  dataset = inputs(path)
"""

import ast
from collections.abc import Callable, Sequence

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.summary import is_input_fn
from migrate_tfdata.edits.spans import Span, Text
from migrate_tfdata.emit.nodes.carriers import Carrier, carriers_in, received, sent
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Boundary, Handover, Stream

_WHY = "the data crosses here in place of the session and the graph's values"


# Into a function.


def write_parameters(printer: Printer, boundary: Boundary) -> None:
    function = boundary.scope.node
    assert isinstance(function, FUNCTIONS)
    parameters, defaults = boundary.receivers[function], _defaults(function.args)
    text = printer.draft(function).text
    spans = [_parameter_span(text, function.args, one, defaults.get(one)) for one in parameters]
    items = {}
    for slot in sorted(boundary.dropped):
        names = {carrier: _parameter(printer, boundary, carrier) for carrier in carriers_in(boundary, slot)}
        default = "=None" if parameters[slot] in defaults else ""
        items[spans[slot]] = ", ".join(name + default for name in names.values())
        for carrier, name in names.items():
            if (target := received(printer, carrier, function)) != name:
                printer.insert(parameters[slot], f"{target} = {name}")
    _write_items(printer, function, spans, items)


def _defaults(signature: ast.arguments) -> dict[ast.AST, ast.expr]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = [
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {parameter: default for parameter, default in pairs if default}


def _parameter_span(text: Text, signature: ast.arguments, node: ast.AST, default: ast.expr | None) -> Span:
    """With its stars or its default."""
    start, end = text.span(node)
    if node is signature.vararg:
        start = text.text.rindex("*", 0, start)
    elif node is signature.kwarg:
        start = text.text.rindex("**", 0, start)
    elif default:
        end = text.with_parentheses(default).end
    return Span(start, end)


def _parameter(printer: Printer, boundary: Boundary, carrier: Carrier) -> str:
    """What the function keeps as an attribute or a global needs a local name as well."""
    target = received(printer, carrier, boundary.scope.node)
    arrived = carrier.received[boundary.scope.node]
    is_declared = arrived.is_stored and arrived.home.outer
    if target.isidentifier() and not is_declared:
        return target
    return printer.names.variable(boundary.scope, carrier, [target.rpartition(".")[2].lstrip("_")])


def write_arguments(printer: Printer, boundary: Boundary, call: ast.AST) -> None:
    assert isinstance(call, ast.Call)
    spans = printer.draft(call).text.argument_values(call)
    items = {}
    for slot in sorted(boundary.dropped):
        argument = boundary.senders[call][slot]
        if argument is None:
            continue
        is_keyword = isinstance(printer.facts.parent(argument), ast.keyword)
        codes = []
        for carrier in carriers_in(boundary, slot):
            keyword = f"{_parameter(printer, boundary, carrier)}=" if is_keyword else ""
            codes.append(keyword + sent(printer, carrier, call))
        items[spans[argument]] = ", ".join(codes)
    _write_items(printer, call, list(spans.values()), items)


def _write_items(printer: Printer, node: ast.AST, spans: list[Span], items: dict[Span, str]) -> None:
    """Replace some items of a list. One with no new code goes."""
    draft = printer.draft(node)
    for span, code in items.items():
        if code:
            printer.replace(node, code, place=span)
    draft.edits += draft.text.removing(spans, [span for span, code in items.items() if not code])
    printer.explain(node, Code.EAGER_LOOP, _WHY)


# Out of a function.


def write_return(printer: Printer, boundary: Boundary, statement: ast.AST) -> None:
    assert isinstance(statement, ast.Return) and statement.value
    slots = boundary.senders[statement]
    codes = _filled(printer, boundary, slots, lambda carrier: sent(printer, carrier, statement))
    if codes:
        printer.replace(statement.value, ", ".join(codes))
    else:
        printer.replace(statement, "return")
    if is_input_fn(boundary.scope.node):
        printer.explain(statement, Code.DATASET_ARGUMENT, "an input function returns its dataset")
    else:
        printer.explain(statement, Code.EAGER_LOOP, _WHY)


def write_call(datasets: Datasets, boundary: Boundary | None, call: ast.AST, is_kept: bool) -> None:
    """`is_kept` says that the call does more than build a graph, in a statement that goes."""
    printer = datasets.printer
    is_assigned = False
    if boundary and not isinstance(printer.facts.parent(call), ast.Expr):
        is_assigned = _assign_results(datasets, boundary, call)
    if is_kept and not is_assigned:
        printer.insert(call, printer.code(call))


def _assign_results(datasets: Datasets, boundary: Boundary, call: ast.AST) -> bool:
    """Says whether there is anything to assign."""
    printer, slots = datasets.printer, boundary.receivers[call]
    printer.explain(call, Code.EAGER_LOOP, _WHY)
    stream, is_unpacked = _only_stream(boundary, call), slots != [call]
    if stream and not stream.is_running and not is_unpacked:
        datasets.keep(stream, call, printer.code(call))
        return True
    targets = _filled(printer, boundary, slots, lambda carrier: received(printer, carrier, call))
    statement = printer.facts.statement(call)
    if is_unpacked and isinstance(statement, ast.Assign):
        printer.replace_targets(statement, call, targets)
        if stream and call in printer.facts.ops and printer.is_in_graph_scope(call):
            printer.draft(call).restructuring.eager.add(statement)
    elif targets:
        printer.insert(call, f"{', '.join(targets)} = {printer.code(call)}")
    return bool(targets)


def _only_stream(boundary: Boundary, call: ast.AST) -> Stream | None:
    """The stream that a call returns, if it now returns nothing else."""
    if len(boundary.dropped) == len(boundary.receivers[call]):
        match [carrier for slot in boundary.dropped for carrier in carriers_in(boundary, slot)]:
            case [Handover() as handover]:
                return handover.received[call]
    return None


def _filled(
    printer: Printer, boundary: Boundary, slots: Sequence[ast.AST | None], spell: Callable[[Carrier], str]
) -> list[str]:
    """The code for each slot that stays, and for the carriers in each of the others."""
    codes: list[str] = []
    for slot, node in enumerate(slots):
        if slot in boundary.dropped:
            codes += map(spell, carriers_in(boundary, slot))
        else:
            assert node
            codes.append(printer.code(node))
    return codes


# Out of an `if`.


def write_branch_end(printer: Printer, boundary: Boundary, sender: ast.AST) -> None:
    (branching,) = boundary.receivers
    for handover in boundary.handovers:
        target, code = received(printer, handover, branching), sent(printer, handover, sender)
        if target != code:
            printer.insert(sender, f"{target} = {code}", after=True, is_eager=True)
