"""What is left of the ways in which a coordinator or a session stopped a loop."""

import ast

from migrate_tfdata.edits.spans import Part
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code


def write_stop_test(printer: Printer, call: ast.Call) -> None:
    """With no hooks and no threads, `should_stop()` is always false."""
    parent = printer.facts.parent(call)
    if not (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)):
        printer.replace(call, "False")
    elif isinstance(outer := printer.facts.parent(parent), ast.BoolOp) and isinstance(outer.op, ast.And):
        _drop_operand(printer, outer, parent)
    else:
        printer.replace(parent, "True")
    printer.explain(call, Code.EAGER_LOOP, "with no threads, nothing asks this loop to stop")


def _drop_operand(printer: Printer, conjunction: ast.BoolOp, operand: ast.expr) -> None:
    text = printer.draft(conjunction).text
    parts: list[Part] = []
    for value in conjunction.values:
        if value is not operand:
            parts += [text.with_parentheses(value, text.span(conjunction).start - 1), " and "]
    printer.replace(conjunction, *parts[:-1])


def keep_stops(printer: Printer) -> None:
    """Keep what the removed `request_stop` calls and sessions did to errors and to loops."""
    removal = printer.graph.removal
    for request, loop in removal.stop_requests.items():
        _let_error_through(printer, request)
        if loop:
            printer.insert(request, "break", after=True)
    folded = {loop.guard for loop in printer.graph.loops}
    for block in removal.quiet_ends - folded - removal.statements:
        printer.draft(block).restructuring.ends_quietly.add(block)
        printer.explain(block.body[-1], Code.EAGER_LOOP, "the session let the end of the data pass quietly")


def _let_error_through(printer: Printer, request: ast.stmt) -> None:
    """`join` raised the error that `request_stop` was given, unless that was the end of the data."""
    assert isinstance(request, ast.Expr) and isinstance(request.value, ast.Call)
    draft, handler = printer.draft(request), printer.facts.parent(request)
    passes_error = request.value.args or request.value.keywords
    if not (passes_error and isinstance(handler, ast.ExceptHandler) and handler.type):
        return
    if "OutOfRange" in ast.unparse(handler.type):
        return
    end_of_data = f"{draft.tf}.errors.OutOfRangeError"
    if len(handler.body) == 1:
        printer.replace(handler.type, end_of_data)
    else:
        is_end = f"{printer.builtin('isinstance', request)}({handler.name}, {end_of_data})"
        code = f"if not {is_end}:\n{draft.indent_unit}raise"
        printer.insert(request, code, after=True)
