"""The header of each new `for` loop."""

import ast

from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.functions import grouped
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Ending, Loop, ModelRun, Reading, Run

_OPPOSITES = {ast.Lt: ">=", ast.LtE: ">", ast.Gt: "<=", ast.GtE: "<", ast.Eq: "!=", ast.NotEq: "=="}


def loop_edit(
    datasets: Datasets, run: Run | ModelRun, takes: list[tuple[str, Reading | str]], is_numpy: bool = False
) -> LoopEdit:
    """`takes` has each target, with its stream or the code of its iterator."""
    printer, loop = datasets.printer, run.loop
    assert loop
    counting = (
        loop.node.iter if isinstance(loop.node, ast.For) and isinstance(loop.node.iter, ast.Call) else None
    )
    is_taken = bool(counting) and loop.can_take and len(loop.starts) == len(takes) == 1
    targets, sources = [target for target, _ in takes], []
    for _, stream in takes:
        start = next(
            (
                one
                for one in loop.starts
                if isinstance(stream, Reading) and one.reading.stream is stream.stream
            ),
            None,
        )
        if start is None:
            sources.append(printer.cursor(stream, run.scope) if isinstance(stream, Reading) else stream)
            continue
        source = datasets.started(start)
        source = (
            f"{enclosed(source)}.take({printer.code(counting.args[0])})" if counting and is_taken else source
        )
        in_graph = printer.draft(run.node).keeps_graph
        if in_graph and counting and is_taken:
            source, is_taken = source.rpartition(".take(")[0], False
        sources.append(
            f"{enclosed(source)}.as_numpy_iterator()"
            if is_numpy
            else datasets.iterate(run.node, source)
            if in_graph
            else source
        )
    if counting and isinstance(loop.node, ast.For):
        counter = ast.unparse(loop.node.target) if loop.has_counter else "_"
        is_open = word_of(counting.func) == "count" and not counting.args and not counting.keywords
        if (is_taken or is_open) and len(takes) == 1:
            if loop.has_counter:
                targets, sources = [f"{counter}, {grouped(targets[0])}"], [f"enumerate({sources[0]})"]
        else:
            targets, sources = [counter, *targets], [printer.code(counting), *sources]
    target = ", ".join(map(grouped, targets)) if len(targets) > 1 else targets[0]
    edit = LoopEdit(loop, f"for {target} in {_zipped(sources)}:")
    _add_ending(printer, loop, edit)
    for node in filter(None, (loop.node, loop.guard, loop.handler)):
        printer.explain(node, Code.EAGER_LOOP, "a `for` loop ends by itself when the data does")
    return edit


def _zipped(sources: list[str]) -> str:
    return f"zip({', '.join(sources)})" if len(sources) > 1 else sources[0]


def _add_ending(printer: Printer, loop: Loop, edit: LoopEdit) -> None:
    draft = printer.draft(loop.node)
    edit.last_turn = [printer.code(statement) for statement in loop.repeated]
    if loop.ending is Ending.ERROR:
        edit.last_turn.append(
            f"raise {draft.tf}.errors.OutOfRangeError(None, None, {draft.literal('End of sequence')})"
        )
    if loop.condition and loop.ending is not Ending.NEXT_EPOCH:
        tests = [printer.code(test) for test in loop.condition]
        test = tests[0] if len(tests) == 1 else " and ".join(map(enclosed, tests))
        edit.test, edit.stop = "" if loop.holds_at_first else test, _opposite(printer, loop.condition, test)


def _opposite(printer: Printer, condition: list[ast.expr], code: str) -> str:
    match condition:
        case [ast.UnaryOp(op=ast.Not(), operand=operand)]:
            return printer.code(operand)
        case [ast.Compare(left=left, ops=[comparison], comparators=[right])] if (
            type(comparison) in _OPPOSITES
        ):
            text = printer.draft(left).text
            sides = (text.with_parentheses(side, text.span(condition[0]).start - 1) for side in (left, right))
            return printer.joined(left, [next(sides), f" {_OPPOSITES[type(comparison)]} ", next(sides)])
    return f"not {enclosed(code)}"
