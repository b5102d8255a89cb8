"""From a module's edits to its new text."""

import re
from collections.abc import Sequence

from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import comments
from migrate_tfdata.edits.vocabulary import HELPERS_MODULE
from migrate_tfdata.emit.finishing.chains import break_long_chains
from migrate_tfdata.emit.finishing.imports import add_imports, tidy_imports
from migrate_tfdata.emit.finishing.leftovers import Leftovers
from migrate_tfdata.emit.finishing.second_version import without_needless_second_version
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code

_COMMENT = re.compile("#.*")


def new_text(draft: Draft, loops: Sequence[LoopEdit] = ()) -> str:
    original, code = draft.text.text, _edited(draft, loops)
    if _only_swaps_imports(draft):
        return code
    if code != original or draft.prints_scalars or draft.module.dialect.builds_graphs:
        code = tidy_imports(draft, without_needless_second_version(draft, code))
        if draft.restructuring:
            code = break_long_chains(draft, code)
    if HELPERS_MODULE in code and HELPERS_MODULE not in original:
        message = (
            f"the new code uses {HELPERS_MODULE} to yield the same data, so it needs migrate-tfdata installed"
        )
        draft.report(draft.syntax.tree, Code.USES_DATA_HELPERS, message)
    return code


def edited_text(draft: Draft) -> str:
    """For edits that leave nothing over."""
    return add_imports(draft, without_needless_second_version(draft, _edited(draft, ())))


def _only_swaps_imports(draft: Draft) -> bool:
    """That is most files of a large model, and it can neither leave anything over nor lose anything."""
    adds_more = draft.imports or draft.forced_imports or draft.prints_scalars or draft.restructuring
    if not draft.needs_shim or adds_more or draft.wrappers:
        return False
    imports = [draft.text.span(statement) for statement in set(draft.syntax.scopes.imports.values())]
    for (start, end), _ in draft.edits:
        if not any(span.start <= start and end <= span.end for span in imports):
            return False
    return not any(Leftovers(draft, draft.text.text).edits())


def _edited(draft: Draft, loops: Sequence[LoopEdit]) -> str:
    code = draft.text.render([*draft.edits, *draft.wrappers])
    if not (draft.restructuring or loops or _loses_comments(draft.text.text, code)):
        return code
    # libcst takes longer to import than the rest of a small run, and most files only need names changed.
    from migrate_tfdata.emit.statements.restructure import restructured

    return restructured(draft, code, loops)


def _loses_comments(old: str, new: str) -> bool:
    """The pattern also matches inside strings, but it spares most files the tokenizer."""
    may_lose = not set(_COMMENT.findall(old)) <= set(_COMMENT.findall(new))
    return may_lose and not set(comments(old)) <= set(comments(new))
