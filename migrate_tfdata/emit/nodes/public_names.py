"""A module's `__all__` loses the names of graph code, and gains those that other modules now take from it."""

import ast
from collections.abc import Iterator

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.findings import Code


def update_public_names(printer: Printer, draft: Draft) -> None:
    module = draft.syntax.scopes.module
    lists = list(_lists(draft))
    if not lists:
        return
    gone = module.bindings.keys() - printer.names.bound(module) - draft.exports
    listed = {item.value for names in lists for item in names.elts if isinstance(item, ast.Constant)}
    added = [draft.literal(name) for name in sorted(draft.exports - listed)]
    for names in lists:
        kept = [item for item in names.elts if not (isinstance(item, ast.Constant) and item.value in gone)]
        if added or kept != names.elts:
            printer.replace(names, _spelled(names, [*map(printer.code, kept), *added]))
            printer.explain(
                names, Code.EAGER_LOOP, "other modules now take datasets from here, and no tensors"
            )
            added = []


def _lists(draft: Draft) -> Iterator[ast.List | ast.Tuple]:
    for target in draft.syntax.scopes.module.bindings.get("__all__", ()):
        value = getattr(draft.syntax.parents[target], "value", None)
        if isinstance(value, (ast.List, ast.Tuple)):
            yield value


def _spelled(old: ast.List | ast.Tuple, items: list[str]) -> str:
    joined = ", ".join(items)
    if isinstance(old, ast.List):
        return f"[{joined}]"
    return f"({joined},)" if len(items) == 1 else f"({joined})"
