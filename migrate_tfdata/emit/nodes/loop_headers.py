"""The header of each new `for` loop, and the code for the ways in which the old loop ended."""

import ast
from collections.abc import Sequence

from migrate_tfdata.edits.spans import enclosed, grouped
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Ending, Loop, ModelRun, Reading, Run, Start

_OPPOSITES = {ast.Lt: ">=", ast.LtE: ">", ast.Gt: "<=", ast.GtE: "<", ast.Eq: "!=", ast.NotEq: "=="}


def loop_edit(
    datasets: Datasets,
    run: Run | ModelRun,
    takes: Sequence[tuple[str, Reading | str]],
    is_numpy: bool = False,
) -> LoopEdit:
    """`takes` has each target, with its stream or the code of its iterator."""
    printer, loop = datasets.printer, run.loop
    assert loop
    can_take = loop.can_take and len(loop.starts) == len(takes) == 1
    counting = _counting_call(loop)
    limit = counting.args[0] if counting and can_take and not printer.draft(run.node).keeps_graph else None
    targets = [target for target, _ in takes]
    sources = [_source(datasets, run, stream, limit, is_numpy) for _, stream in takes]
    if counting:
        needs_no_bound = len(takes) == 1 and (limit or _is_endless(counting))
        if not needs_no_bound:
            targets, sources = [_counter(loop), *targets], [printer.code(counting), *sources]
        elif loop.has_counter:
            numbered = f"{printer.builtin('enumerate', run.node)}({sources[0]})"
            targets, sources = [_counter(loop), *targets], [numbered]
    target = ", ".join(map(grouped, targets)) if len(targets) > 1 else targets[0]
    source = f"{printer.builtin('zip', run.node)}({', '.join(sources)})" if len(sources) > 1 else sources[0]
    edit = LoopEdit(loop, f"for {target} in {source}:")
    _add_ending(printer, edit)
    for node in filter(None, (loop.node, loop.guard, loop.handler)):
        printer.explain(node, Code.EAGER_LOOP, "a `for` loop ends by itself when the data does")
    return edit


def _counting_call(loop: Loop) -> ast.Call | None:
    """The `range(n)` or the `count()` of a loop that was a `for` loop already."""
    if isinstance(loop.node, ast.For) and isinstance(loop.node.iter, ast.Call):
        return loop.node.iter
    return None


def _is_endless(counting: ast.Call) -> bool:
    return word_of(counting.func) == "count" and not counting.args and not counting.keywords


def _counter(loop: Loop) -> str:
    assert isinstance(loop.node, ast.For)
    return ast.unparse(loop.node.target) if loop.has_counter else "_"


def _source(
    datasets: Datasets, run: Run | ModelRun, stream: Reading | str, limit: ast.expr | None, is_numpy: bool
) -> str:
    """What the loop iterates for one take: the dataset if the loop starts its pass, and else an iterator."""
    if isinstance(stream, str):
        return stream
    printer, start = datasets.printer, _own_start(run, stream)
    if start is None:
        return printer.cursor(stream, run.scope)
    dataset = datasets.started(start)
    if limit:
        dataset = f"{enclosed(dataset)}.take({printer.code(limit)})"
    if is_numpy:
        return f"{enclosed(dataset)}.as_numpy_iterator()"
    return datasets.iterate(run.node, dataset) if printer.draft(run.node).keeps_graph else dataset


def _own_start(run: Run | ModelRun, reading: Reading) -> Start | None:
    assert run.loop
    return next((start for start in run.loop.starts if start.reading.stream is reading.stream), None)


def _add_ending(printer: Printer, edit: LoopEdit) -> None:
    loop, draft = edit.loop, printer.draft(edit.loop.node)
    edit.last_turn = [printer.code(statement) for statement in loop.repeated]
    if loop.ending is Ending.ERROR:
        message = draft.literal("End of sequence")
        edit.last_turn.append(f"raise {draft.tf}.errors.OutOfRangeError(None, None, {message})")
    if loop.condition and loop.ending is not Ending.NEXT_EPOCH:
        tests = [printer.code(test) for test in loop.condition]
        test = tests[0] if len(tests) == 1 else " and ".join(map(enclosed, tests))
        edit.stop = _opposite(printer, loop.condition, test)
        if not loop.holds_at_first:
            edit.test = test


def _opposite(printer: Printer, condition: list[ast.expr], code: str) -> str:
    match condition:
        case [ast.UnaryOp(op=ast.Not(), operand=operand)]:
            return printer.code(operand)
        case [ast.Compare(left=left, ops=[op], comparators=[right]) as comparison] if type(op) in _OPPOSITES:
            text = printer.draft(left).text
            outside = text.span(comparison).start - 1
            first, second = (text.with_parentheses(side, outside) for side in (left, right))
            return printer.joined(left, [first, f" {_OPPOSITES[type(op)]} ", second])
    return f"not {enclosed(code)}"
