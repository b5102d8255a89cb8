"""Take out the plumbing that a flow graph lists as removed."""

import ast

from migrate_tfdata.analysis.values import Plumbing, atoms, leaves
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.ops import parallel_pairs

_DEVICE_OPTIONS = (
    "allow_growth",
    "device_count",
    "memory_fraction",
    "parallelism_threads",
    "visible_device_list",
)


def remove_statements(printer: Printer) -> None:
    removal = printer.graph.removal
    for statement in removal.statements:
        printer.draft(statement).restructuring.removed.add(statement)
        is_fed = (
            any(
                statement is printer.facts.statement(feed.site.node)
                for feed in printer.facts.trace.placeholders
            )
            if printer.selection.others
            else False
        )
        if is_fed:
            printer.explain(statement, Code.PLACEHOLDER, "the value that was fed is now used directly")
        elif not any(node is statement for node, _ in printer.draft(statement).explanations):
            printer.explain(
                statement,
                Code.EAGER_LOOP,
                "eager code needs no session, and computes where it takes an element",
            )
    holders = (
        {printer.facts.parent(part) for part in removal.parts}
        | printer.added_imports.keys()
        | printer.added_entries.keys()
    )
    for holder in holders:
        _remove_parts(printer, holder)
    for statement, loop in removal.stop_requests.items():
        _keep_stop_request(printer, statement, loop is not None)
    folded = {loop.guard for loop in printer.graph.loops}
    for block in removal.quiet_ends - folded - removal.statements:
        printer.draft(block).restructuring.ends_quietly.add(block)
        printer.explain(block.body[-1], Code.EAGER_LOOP, "the session let the end of the data pass quietly")
    _note_device_options(printer)


def _remove_parts(printer: Printer, holder: ast.AST) -> None:
    draft, parts, statement = (
        printer.draft(holder),
        printer.graph.removal.parts,
        printer.facts.statement(holder),
    )
    text = draft.text
    if statement in draft.restructuring.removed:
        return
    printer.explain(statement, Code.EAGER_LOOP, "eager code needs no session, and no op to start an iterator")
    if isinstance(holder, ast.With):
        spans = {
            one: Span(text.span(one.context_expr).start, text.span(one.optional_vars or one.context_expr).end)
            for one in holder.items
        }
        if parts.issuperset(spans):
            draft.restructuring.unwrapped.add(holder)
        else:
            draft.edits += text.removing(list(spans.values()), [spans[one] for one in spans if one in parts])
    elif isinstance(holder, ast.ImportFrom):
        kept = [text[alias] for alias in holder.names if alias not in parts]
        kept += [
            name for name in printer.added_imports.get(holder, ()) if name not in kept and "*" not in kept
        ]
        if kept:
            printer.replace(
                holder,
                ", ".join(kept),
                place=Span(text.span(holder.names[0]).start, text.span(holder.names[-1]).end),
            )
        else:
            draft.restructuring.removed.add(holder)
    elif isinstance(holder, ast.Dict):
        entries = {
            value: Span(text.span(key or value).start, text.with_parentheses(value).end)
            for key, value in zip(holder.keys, holder.values, strict=True)
        }
        gone = [span for value, span in entries.items() if value in parts]
        if added := printer.added_entries.get(holder):
            code, last = (
                ", ".join(f"{key}: {name}" for key, name in added.items()),
                entries[holder.values[-1]],
            )
            draft.edits.append(text.edit(gone.pop(0), code) if gone else text.edit(last, last, f", {code}"))
        draft.edits += text.removing(list(entries.values()), gone)
    elif isinstance(holder, ast.Delete):
        draft.edits += text.removing(
            [*map(text.span, holder.targets)], [text.span(one) for one in holder.targets if one in parts]
        )
    elif pairs := parallel_pairs(statement):
        kept_pairs = [pair for pair in pairs if pair[0] not in parts]
        sides = (", ".join(printer.code(pair[side]) for pair in kept_pairs) for side in range(2))
        printer.replace(statement, " = ".join(sides))
    elif isinstance(holder, (ast.List, ast.Tuple)):
        if sum(one not in parts for one in holder.elts) == 1 and isinstance(
            printer.facts.parent(printer.facts.parent(holder)), ast.Expr
        ):
            printer.replace(holder, next(one for one in holder.elts if one not in parts))
        else:
            for one in (one for one in holder.elts if one in parts):
                printer.replace(one, "[]")


def write_stop_test(printer: Printer, call: ast.Call) -> None:
    """With no hooks and no threads, nothing asks a session or a coordinator to stop."""
    parent = printer.facts.parent(call)
    if not (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)):
        printer.replace(call, "False")
    elif isinstance(both := printer.facts.parent(parent), ast.BoolOp) and isinstance(both.op, ast.And):
        text = printer.draft(call).text
        others = [
            text.with_parentheses(value, text.span(both).start - 1)
            for value in both.values
            if value is not parent
        ]
        printer.replace(both, *[part for other in others for part in (" and ", other)][1:])
    else:
        printer.replace(parent, "True")
    printer.explain(call, Code.EAGER_LOOP, "with no threads, nothing asks this loop to stop")


def _keep_stop_request(printer: Printer, statement: ast.stmt, ends_loop: bool) -> None:
    draft, handler = printer.draft(statement), printer.facts.parent(statement)
    assert isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    passes_error = bool(statement.value.args or statement.value.keywords)
    if (
        passes_error
        and isinstance(handler, ast.ExceptHandler)
        and handler.type
        and "OutOfRange" not in ast.unparse(handler.type)
    ):
        end = f"{draft.tf}.errors.OutOfRangeError"
        if len(handler.body) > 1:
            printer.insert(
                statement, f"if not isinstance({handler.name}, {end}):\n{draft.indent_unit}raise", after=True
            )
        else:
            printer.replace(handler.type, end)
    if ends_loop:
        printer.insert(statement, "break", after=True)


def _note_device_options(printer: Printer) -> None:
    noted = set()
    for node, value in printer.facts.values.items() if printer.selection.drops_all_plumbing else ():
        if (
            any(atom.kind == "options" for atom in atoms(leaves(value), Plumbing))
            and printer.draft(node) not in noted
        ):
            draft, statement = printer.draft(node), printer.facts.statement(node)
            header = (
                draft.text.lines[statement.lineno - 1]
                if isinstance(statement, ast.With)
                else draft.text[statement]
            )
            if any(option in header for option in _DEVICE_OPTIONS):
                noted.add(draft)
                message = "device and thread options went with the session; TF2 sets them through `tf.config`"
                draft.report(statement, Code.SESSION_CONFIG_DROPPED, message)
