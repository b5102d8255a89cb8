"""Take out the plumbing that a flow graph lists as removed: whole statements, and parts of others."""

import ast

from migrate_tfdata.analysis.values import Plumbing, atoms, leaves
from migrate_tfdata.edits.removal import without
from migrate_tfdata.edits.spans import Edit, Span
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.graph import Op, Use
from migrate_tfdata.flow.ops import parallel_pairs

_DEVICE_OPTIONS = (
    "allow_growth",
    "device_count",
    "memory_fraction",
    "parallelism_threads",
    "visible_device_list",
)


def remove_plumbing(printer: Printer) -> None:
    removal = printer.graph.removal
    _remove_statements(printer)
    holders = {printer.facts.parent(part) for part in removal.parts}
    for holder in holders.union(printer.added_imports, printer.added_entries):
        _remove_parts(printer, holder)
    if printer.selection.drops_all_plumbing:
        _note_device_options(printer)


def _remove_statements(printer: Printer) -> None:
    facts = printer.facts
    placeholders = facts.trace.placeholders if printer.selection.others else []
    fed = {facts.statement(placeholder.site.node) for placeholder in placeholders}
    for statement in printer.graph.removal.statements:
        draft = printer.draft(statement)
        draft.restructuring.removed.add(statement)
        if statement in fed:
            printer.explain(statement, Code.PLACEHOLDER, "the value that was fed is now used directly")
        elif not any((statement, rule) in draft.explanations for rule in Code):
            message = "eager code needs no session, and computes where it takes an element"
            printer.explain(statement, Code.EAGER_LOOP, message)


def _remove_parts(printer: Printer, holder: ast.AST) -> None:
    draft, parts = printer.draft(holder), printer.graph.removal.parts
    statement = printer.facts.statement(holder)
    if statement in draft.restructuring.removed:
        return
    printer.explain(statement, Code.EAGER_LOOP, "eager code needs no session, and no op to start an iterator")
    if isinstance(holder, ast.With):
        _remove_contexts(printer, holder)
    elif isinstance(holder, ast.ImportFrom):
        _update_import(printer, holder)
    elif isinstance(holder, ast.Dict):
        _update_entries(printer, holder)
    elif isinstance(holder, ast.Delete):
        draft.edits += draft.text.removing_nodes({one: draft.text.span(one) for one in holder.targets}, parts)
    elif pairs := parallel_pairs(statement):
        targets = [printer.code(target) for target, _ in pairs if target not in parts]
        values = [printer.code(value) for target, value in pairs if target not in parts]
        printer.replace(statement, f"{', '.join(targets)} = {', '.join(values)}")
    elif isinstance(holder, (ast.List, ast.Tuple)):
        _remove_fetches(printer, holder)


def _remove_contexts(printer: Printer, block: ast.With) -> None:
    draft, parts = printer.draft(block), printer.graph.removal.parts
    if parts.issuperset(block.items):
        draft.restructuring.unwrapped.add(block)
        return
    text = draft.text
    spans: dict[ast.AST, Span] = {
        item: Span(text.span(item.context_expr).start, text.span(item.optional_vars or item.context_expr).end)
        for item in block.items
    }
    draft.edits += text.removing_nodes(spans, parts)


def _update_import(printer: Printer, statement: ast.ImportFrom) -> None:
    """It loses the names that are gone, and gains those of new datasets and functions."""
    draft, aliases = printer.draft(statement), statement.names
    names = [draft.text[alias] for alias in aliases if alias not in printer.graph.removal.parts]
    if "*" not in names:
        names += [name for name in printer.added_imports.get(statement, ()) if name not in names]
    if names:
        span = Span(draft.text.span(aliases[0]).start, draft.text.span(aliases[-1]).end)
        printer.replace(statement, ", ".join(names), place=span)
    else:
        draft.restructuring.removed.add(statement)


def _update_entries(printer: Printer, record: ast.Dict) -> None:
    """New entries take the place of the first one that goes."""
    draft = printer.draft(record)
    entries = draft.text.entries(record)
    gone = [span for value, span in entries.items() if value in printer.graph.removal.parts]
    added = ", ".join(f"{key}: {name}" for key, name in printer.added_entries.get(record, {}).items())
    if added and gone:
        draft.edits.append(draft.text.edit(gone.pop(0), added))
    elif added:
        last = entries[record.values[-1]]
        draft.edits.append(draft.text.edit(last, last, f", {added}"))
    draft.edits += draft.text.removing(list(entries.values()), gone)


def _remove_fetches(printer: Printer, fetches: ast.List | ast.Tuple) -> None:
    """An empty list holds the place of each, so that the run's results keep theirs."""
    kept = [fetch for fetch in fetches.elts if fetch not in printer.graph.removal.parts]
    run = printer.facts.parent(fetches)
    if len(kept) == 1 and isinstance(printer.facts.parent(run), ast.Expr):
        printer.replace(fetches, kept[0])
        return
    for fetch in fetches.elts:
        if fetch not in kept:
            printer.replace(fetch, "[]")


def omissions(printer: Printer, code: ast.AST, user: Op | Use) -> list[Edit]:
    """The edits that leave plumbing out of code that is quoted elsewhere."""
    draft, edits = printer.draft(code), []
    records = set[ast.Dict]()
    for node in user.omitted:
        if not printer.facts.is_inside(node, code):
            continue
        if isinstance(node, ast.stmt):
            edits.append(without(draft.text, draft.syntax.tree, node, keeps_comments=False))
        elif isinstance(parent := printer.facts.parent(node), ast.Dict):
            records.add(parent)
        else:
            edits.append(draft.text.edit(node, "None"))
    for record in records:
        edits += draft.text.removing_nodes(draft.text.entries(record), user.omitted)
    return edits


def _note_device_options(printer: Printer) -> None:
    """Each module gets one note at most."""
    noted = set()
    for node, value in printer.facts.values.items():
        if not any(plumbing.kind == "options" for plumbing in atoms(leaves(value), Plumbing)):
            continue
        draft, statement = printer.draft(node), printer.facts.statement(node)
        is_block = isinstance(statement, ast.With)
        code = draft.text.lines[statement.lineno - 1] if is_block else draft.text[statement]
        if draft not in noted and any(option in code for option in _DEVICE_OPTIONS):
            noted.add(draft)
            message = "device and thread options went with the session; TF2 sets them through `tf.config`"
            draft.report(statement, Code.SESSION_CONFIG_DROPPED, message)
