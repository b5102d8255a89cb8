"""From a trace to each module's new text."""

from collections.abc import Iterator, Mapping

from migrate_tfdata.analysis.hazards.search import find_hazards
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.passes import passes_of
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.draft import HELPERS_MODULE, Draft
from migrate_tfdata.edits.layout import comments
from migrate_tfdata.edits.lowering.context import Lowering
from migrate_tfdata.edits.lowering.lower import lower
from migrate_tfdata.edits.refusal import TURN_IT_ON, RefusalError
from migrate_tfdata.emit.chains import break_long_chains
from migrate_tfdata.emit.imports import add_imports, tidy_imports
from migrate_tfdata.emit.leftovers import Leftovers
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.rules.behaviour.seeds import keep_seeds
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.rules.traps.steps import check_traps


def plan_native_edits(trace: Trace, drafts: Mapping[Module, Draft]) -> Iterator[RefusalError]:
    """Fill the drafts. Lowering comes last, since it copies code along with the edits in it."""
    yield from keep_behaviour(trace, drafts, passes_of(trace))
    yield from keep_seeds(trace, drafts)
    for frame, node, reason, remedy in find_hazards(trace):
        if frame.module.dialect.builds_graphs:
            yield RefusalError(frame.module, node, reason, remedy=remedy)
    check_traps(trace, drafts)
    yield from lower(Lowering(trace, drafts))


def explained_edits(draft: Draft) -> list[Finding]:
    return [draft.finding(node, rule, message) for (node, rule), message in draft.explanations.items()]


def switched_off(draft: Draft) -> Iterator[RefusalError]:
    for node, rule in draft.explanations:
        if not draft.allows(node, rule):
            # Below the shim there is no outcome to move down to.
            code = Code.FILE_KEPT if rule in (Code.SHIM_IMPORT, Code.NUMPY_2, Code.KERAS_2) else Code.SHIMMED
            refusal = RefusalError(
                draft.module, node, f"it needs rule {rule.value}, which is turned off", code
            )
            refusal.remedy = TURN_IT_ON
            yield refusal


def new_text(draft: Draft) -> str:
    original, code = draft.text.text, _edited(draft)
    if _only_swaps_imports(draft):
        return code
    if code != original or draft.prints_scalars or draft.module.dialect.builds_graphs:
        code = tidy_imports(draft, code)
        if draft.restructuring or draft.module.original is not draft.syntax:
            code = break_long_chains(draft, code)
    if HELPERS_MODULE in code and HELPERS_MODULE not in draft.module.original.source.text:
        message = (
            f"the new code uses {HELPERS_MODULE} to yield the same data, so it needs migrate-tfdata installed"
        )
        draft.report(draft.syntax.tree, Code.USES_DATA_HELPERS, message)
    return code


def _only_swaps_imports(draft: Draft) -> bool:
    """That is most files of a large model, and it can neither leave anything over nor lose anything."""
    imports = draft.syntax.scopes.imports.values()
    adds_more = draft.imports or draft.forced_imports or draft.prints_scalars or draft.restructuring
    if not draft.needs_shim or adds_more or draft.wrappers:
        return False
    spans = [draft.text.span(statement) for statement in set(imports)]
    if not all(
        any(one.start <= start and end <= one.end for one in spans) for (start, end), _ in draft.edits
    ):
        return False
    return draft.module.original is draft.syntax and not any(Leftovers(draft, draft.text.text).edits())


def translated_text(draft: Draft) -> str:
    """It is still TF1 code, so what it no longer needs is left for the rewrite that follows."""
    return add_imports(draft, _edited(draft))


def _edited(draft: Draft) -> str:
    code = draft.text.render([*draft.edits, *draft.wrappers])
    moves_statements = bool(draft.restructuring or draft.pulls)
    if not (moves_statements or _loses_comments(draft.text.text, code)):
        return code
    # libcst takes longer to import than the rest of a small run, and most files only need names changed.
    from libcst import ParserSyntaxError

    from migrate_tfdata.edits.raising.steps import raise_module
    from migrate_tfdata.emit.restructure import restructure
    from migrate_tfdata.emit.tree import Tree

    try:
        tree = Tree(code)
    except ParserSyntaxError as error:
        if "dedent" not in error.message:
            raise
        # Python lets a block go on from spaces to a tab, where libcst does not.
        refusal = RefusalError(draft.module, draft.syntax.tree, "its indentation mixes tabs and spaces")
        refusal.remedy = "indent the file with one of them"
        raise refusal from error
    restructure(draft, tree)
    if moves_statements and not draft.needs_shim:
        raise_module(draft, tree.root)
    return tree.code()


def _loses_comments(old: str, new: str) -> bool:
    may_lose = any("#" in line for line in set(old.split("\n")).difference(new.split("\n")))
    return may_lose and not set(comments(old)) <= set(comments(new))
