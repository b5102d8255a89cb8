"""Write a move: take each `map` out of its place, and put it after each batch."""

import ast

from migrate_tfdata.analysis.scopes import end_position, position
from migrate_tfdata.analysis.values import Dataset
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import hanging_brackets, indentation_of, shifted
from migrate_tfdata.edits.spans import Edit, Part, Span
from migrate_tfdata.rules.speed.batches import SMALLEST_SLOW_BATCH
from migrate_tfdata.rules.speed.routes import Route, call_of, receiver_of


def can_be_written(draft: Draft, route: Route) -> bool:
    """No comment may be lost, no block left empty, and no lambda written twice."""
    for stage in route.maps:
        call = call_of(stage)
        if "#" in _gap(draft, call) or (stage.op == "map_and_batch" and not _is_plain_fusion(draft, stage)):
            return False
        statement = _own_statement(draft, call)
        if statement and not _can_be_removed(draft, statement):
            return False
        if len(route.batches) > 1 and isinstance(stage.arguments["map_func"].node, ast.Lambda):
            return False
    padded = (call_of(batch) for batch in route.batches if batch.op == "padded_batch")
    return not any("#" in draft.text[_method(draft, call)] for call in padded)


def reorder(draft: Draft, route: Route) -> None:
    """The edits inside the functions must be in the draft already, since a lambda takes them along."""
    if route.maps[0].op == "map_and_batch":
        _split(draft, route.maps[0])
        return
    calls = [call_of(stage) for stage in route.maps]
    codes = [_moved_code(draft, call) for call in calls]
    remarks = [_take_out(draft, route, call) for call in calls]
    for batch in route.batches:
        if batch.op == "padded_batch":
            _stop_padding(draft, batch)
        _put_after(draft, call_of(batch), calls, codes, remarks)
        remarks = [None if remark is None else "{}" for remark in remarks]


def _moved_code(draft: Draft, call: ast.Call) -> str:
    """A large number of parallel calls was meant for single records, and would now hold as many batches."""
    spans = draft.text.arguments(call)
    too_many = [
        spans[keyword]
        for keyword in call.keywords
        if keyword.arg == "num_parallel_calls"
        and len(spans) == 2
        and isinstance(keyword.value, ast.Constant)
        and isinstance(keyword.value.value, int)
        and keyword.value.value >= SMALLEST_SLOW_BATCH
    ]
    removal = draft.text.removing(list(spans.values()), too_many)
    return draft.text.render([*draft.edits, *removal], _method(draft, call))


def _gap(draft: Draft, call: ast.Call) -> str:
    """What stands between a method's dot and the end of its receiver."""
    return draft.text[Span(_receiver(draft, call).end, _method(draft, call).start)]


def _receiver(draft: Draft, call: ast.Call) -> Span:
    return draft.text.with_parentheses(receiver_of(call), draft.text.span(call).start - 1)


def _method(draft: Draft, call: ast.Call) -> Span:
    """`.name(arguments)`"""
    dot = draft.text.text.rindex(".", 0, draft.text.span(call.func).end)
    return Span(dot, draft.text.span(call).end)


def _own_statement(draft: Draft, call: ast.Call) -> ast.Assign | None:
    """`a = b.map(f)`"""
    parent = draft.syntax.parents[call]
    return parent if isinstance(parent, ast.Assign) and isinstance(receiver_of(call), ast.Name) else None


def _has_its_lines(draft: Draft, statement: ast.stmt) -> bool:
    text = draft.text
    rest = text[Span(text.span(statement).end, text.line_span(1, statement.end_lineno or 1).end)].strip()
    return text.starts_its_line(statement) and rest[:1] in ("", "#")


def _can_be_removed(draft: Draft, statement: ast.Assign) -> bool:
    parent = draft.syntax.parents[statement]
    is_alone = any(getattr(parent, block, None) == [statement] for block in ("body", "orelse", "finalbody"))
    is_bare = end_position(statement.value) == end_position(statement)
    return _has_its_lines(draft, statement) and is_bare and not is_alone


def _take_out(draft: Draft, route: Route, call: ast.Call) -> str | None:
    """Where its whole statement goes, return that statement's comments round a `{}`."""
    text, statement = draft.text, _own_statement(draft, call)
    if statement is None or not _bypass(draft, route, statement, receiver_of(call)):
        draft.edits.append(text.edit(Span(_receiver(draft, call).end, _end_of_removal(draft, route, call))))
        return None
    remark = draft.with_comments(statement, "\0")
    first, last = statement.lineno - remark.count("\n"), statement.end_lineno or 1
    is_paragraph = first > 1 and not text.lines[first - 2].strip() and not text.lines[last].strip()
    draft.edits.append(text.edit(text.line_span(first, last + is_paragraph)))
    return remark.replace("{", "{{").replace("}", "}}").replace("\0", "{}")


def _end_of_removal(draft: Draft, route: Route, call: ast.Call) -> int:
    """Where the map shares its line with a variable, the next stage moves up to take its place."""
    staying = (call_of(stage) for stage in (*route.between, *route.batches))
    following = next((other for other in staying if receiver_of(other) is call), None)
    is_after_name = isinstance(receiver_of(call), ast.Name) and not _gap(draft, call)
    end = draft.text.span(call).end
    start = _method(draft, following).start if following and is_after_name else end
    return start if draft.text[Span(end, start)].isspace() else end


def _bypass(draft: Draft, route: Route, statement: ast.Assign, source: ast.expr) -> bool:
    """Let the readers of `a = b.map(f)` read `b`, if they can."""
    frame, target, name = route.frame, statement.targets[0], draft.text[source]
    if draft.text[target] == name:
        return True
    reads = {node: found for node, found in frame.reaching.items() if frame.definitions[target] in found}
    last = max(map(position, reads))
    owner = frame.scope.owner(name)
    is_rebound = (
        any(end_position(statement) < position(one) < last for one in owner.bindings[name]) if owner else True
    )
    is_renamed = any(edit.span == draft.text.span(source) for edit in draft.edits)
    if is_rebound or is_renamed or any(len(found) > 1 for found in reads.values()):
        return False
    draft.edits += [draft.text.edit(node, name) for node in reads]
    return True


def _put_after(
    draft: Draft, batch: ast.Call, calls: list[ast.Call], codes: list[str], remarks: list[str | None]
) -> None:
    text, statement = draft.text, draft.syntax.statement_of(batch)
    indent = draft.indent_of(statement)
    target = statement.targets[0] if isinstance(statement, ast.Assign) and statement.value is batch else None
    is_stepwise = isinstance(target, ast.Name) and len(getattr(statement, "targets", ())) == 1
    if target and is_stepwise and None not in remarks and _has_its_lines(draft, statement):
        name, end = text[target], text.line_span(1, statement.end_lineno or 1).end
        lines = []
        for call, code, remark in zip(calls, codes, remarks, strict=True):
            head = f"{name} = {name}"
            moved = head + _aligned(draft, call, code, indent, len(indent + head))
            lines.append(indent + shifted(remark or "", add=indent).format(moved))
        last = Span(end - 1, end)
        ending = ("\n", "\n".join(lines), "\n") if text[last] == "\n" else (last, "\n", "\n".join(lines))
        draft.edits.append(text.edit(last, *ending))
        return
    gap = _gap(draft, batch)
    gap = "" if "#" in gap else gap
    line = text.render(draft.edits, Span(text.offset(statement.lineno, 0), text.span(batch).end))
    added = ""
    for call, code in zip(calls, codes, strict=True):
        column = len((line + added + gap).rpartition("\n")[2])
        added += gap + _aligned(draft, call, code, indent, column)
    closing = Span(text.span(batch).end - 1, text.span(batch).end)
    draft.edits.append(text.edit(closing, ")", added))
    comments = [line.strip() for remark in remarks for line in (remark or "").format("").split("\n")]
    if above := "".join(f"{indent}{comment}\n" for comment in comments if comment):
        start = text.offset(statement.lineno, 0)
        draft.edits.append(text.edit(Span(start, start), above))


def _aligned(draft: Draft, call: ast.Call, code: str, indent: str, column: int) -> str:
    """Lines that were aligned with a bracket follow it to `column`. Others follow their statement."""
    if "\n" not in code:
        return code
    start = _method(draft, call).start
    old_column = start - (draft.text.text.rfind("\n", 0, start) + 1)
    second = len(indentation_of(code.split("\n")[1]))
    if not any(row == 0 and old_column + at + 1 == second for row, at, _ in hanging_brackets(code)):
        return shifted(code, draft.indent_of(call), indent)
    return shifted(code, " " * old_column, " " * column)


def _stop_padding(draft: Draft, batch: Dataset) -> None:
    """`to_dense` pads the batch now."""
    text, call = draft.text, call_of(batch)
    end, spans = text.span(call.func).end, text.arguments(call)
    draft.edits.append(text.edit(Span(end - len(batch.op), end), "batch"))
    shapes = batch.arguments["padded_shapes"].node if "padded_shapes" in batch.arguments else None
    removed = [
        span for node, span in spans.items() if shapes and shapes in (node, getattr(node, "value", None))
    ]
    draft.edits += text.removing(list(spans.values()), removed)


def _is_plain_fusion(draft: Draft, stage: Dataset) -> bool:
    call, known = call_of(stage), {"map_func", "batch_size", "drop_remainder", "num_parallel_calls"}
    is_inline = len(call.args) == 1 and isinstance(call.args[0], ast.Call)
    is_spelled = (
        all(argument.node for argument in stage.arguments.values()) and "batch_size" in stage.arguments
    )
    return (
        is_inline
        and is_spelled
        and stage.arguments.keys() <= known
        and "#" not in draft.text[_method(draft, call)]
    )


def _split(draft: Draft, stage: Dataset) -> None:
    def method(name: str, first: str, option: str) -> list[Part]:
        nodes = {key: argument.node for key, argument in stage.arguments.items() if argument.node}
        optional: list[Part] = [f", {option}=", nodes[option]] if option in nodes else []
        return [f".{name}(", nodes[first], *optional, ")"]

    parts = [
        *method("batch", "batch_size", "drop_remainder"),
        *method("map", "map_func", "num_parallel_calls"),
    ]
    draft.edits.append(Edit(_method(draft, call_of(stage)), tuple(parts)))
