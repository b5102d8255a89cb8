"""NumPy 1 read a list of sequences or slices as one index for each axis. NumPy 2 reads it as one array.

scores[[rows, columns]], block[window]  ->  scores[rows, columns], block[tuple(window)]
"""

import ast

from migrate_tfdata.analysis.values import (
    Atom,
    Const,
    Container,
    External,
    Opaque,
    Value,
    atoms,
    numpy_values,
)
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.rules.libraries.context import Context

_WHY = "NumPy 2 no longer reads a list as one index for each axis"
# NumPy 1 never took a longer list for a tuple.
_MOST_AXES = 32


def rewrite(context: Context) -> None:
    for node in context.values:
        parent = context.draft.syntax.parents.get(node)
        if isinstance(parent, ast.Subscript) and node is parent.slice:
            _rewrite_index(context, parent.value, parent.slice)


def _rewrite_index(context: Context, array: ast.expr, index: ast.expr) -> None:
    value = context.value(index)
    lists = [one for one in atoms(value, Container) if one.kind == "list" and len(one.items) <= _MOST_AXES]
    if not value or len(lists) < len(value):
        return
    is_array = bool(numpy_values(context.value(array)))
    has_slices = all(any(map(_is_slice, one.members())) for one in lists)
    has_sequences = is_array and all(_has_sequence(one.members()) for one in lists)
    is_short = all(not one.rest or _is_transposed(one) for one in lists)
    if has_slices or (has_sequences and is_short):
        if isinstance(index, ast.List) and len(index.elts) > 1:
            start, end = context.draft.text.span(index)
            context.rewrite(index, _WHY, Span(start + 1, end - 1))
        else:
            context.wrap(index, context.draft.builtin("tuple"), _WHY)
    elif has_sequences:
        message = f"{_WHY}, as it did up to 32 rows; write `tuple(...)` for that, or else `np.array(...)`"
        context.report(index, message)


def _is_slice(atom: Atom) -> bool:
    if isinstance(atom, Opaque):
        return atom.origin == "builtins.slice"
    return atom in (Const(...), External("builtins.Ellipsis"), External("numpy.newaxis"))


def _has_sequence(members: Value) -> bool:
    return bool(atoms(members, Container)) or any(one.rank for one in numpy_values(members))


def _is_transposed(rows: Container) -> bool:
    """`list(zip(*points))` has one row for each axis."""
    return rows.site is not None and "zip(*" in ast.unparse(rows.site.node)
