"""Apply the rules of this folder to the modules of one program."""

import ast
from collections.abc import Callable

from migrate_tfdata.analysis.array_facts import ArrayFacts, follow_module, follow_program, routines_at_risk
from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.values import Promotion
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.rules.libraries import (
    arguments,
    comparisons,
    gin_import,
    list_index,
    lists_to_tensors,
    lost_methods,
    lost_names,
    one_element,
    out_of_range,
    rounding,
    scalar_arithmetic,
    scalar_beside_array,
    uneven_rows,
)
from migrate_tfdata.rules.libraries.context import Context
from migrate_tfdata.rules.libraries.uses import Use, find_uses
from migrate_tfdata.symbols.libraries import is_library_helper

_Rule = Callable[[Context], None]
_SPELLING_RULES: dict[_Rule, Callable[[Module], bool]] = {
    lost_names.rewrite: lost_names.applies_to,
    lost_methods.rewrite: lost_methods.applies_to,
    arguments.rewrite: arguments.applies_to,
    gin_import.rewrite: gin_import.applies_to,
}
# A later rule's edit goes round an earlier one's.
_VALUE_RULES: list[_Rule] = [
    out_of_range.rewrite,
    comparisons.rewrite,
    rounding.rewrite,
    list_index.rewrite,
    uneven_rows.rewrite,
    one_element.rewrite,
    lists_to_tensors.rewrite,
]


class LibraryRules:
    """They do not depend on the outcome of any flow, and reach the modules without TensorFlow too."""

    def __init__(self, program: list[Module]) -> None:
        old = [module for module in program if module.dialect.builds_graphs]
        self._respelled = _code_round(old)
        # A bridge hides the types of its elements, so a second look would guard against more than the first.
        migrated = filter(_is_migrated, program) if any(module.is_bridged for module in program) else ()
        settled = set(reachable(migrated, lambda module: module.imported))
        settled.update(filter(_has_guards, program))
        self._followed = _code_round([module for module in old if module not in settled]) - settled
        starts = [module for module in program if module in self._followed]
        self._facts = follow_program(program, starts) if starts else ArrayFacts()
        # This reads the modules' trees, which are dropped one by one as they are rewritten.
        self._uses = find_uses(self._facts) if self._facts else {}

    def may_change(self, module: Module) -> bool:
        if module in self._respelled and any(applies_to(module) for applies_to in _SPELLING_RULES.values()):
            return True
        has_values = module in self._facts.values if self._facts else bool(routines_at_risk(module))
        return module in self._followed and has_values

    def rewrite(self, draft: Draft) -> list[RefusalError]:
        module = draft.module
        facts = (self._facts or follow_module(module)) if module in self._followed else ArrayFacts()
        context = Context(draft, facts)
        for rule, applies_to in _SPELLING_RULES.items():
            if module in self._respelled and applies_to(module):
                rule(context)
        if context.values:
            _keep_promotions(context, self._uses if self._facts else find_uses(facts))
            for rule in _VALUE_RULES:
                rule(context)
        return context.refusals


def _keep_promotions(context: Context, uses: dict[Promotion, set[Use]]) -> None:
    done = set()
    for promotion, module in context.facts.promotions.items():
        rule = scalar_beside_array if promotion.is_beside_array else scalar_arithmetic
        if module is not context.draft.module or promotion.operand in done:
            continue
        is_kept = any(map(_is_kept_already, (promotion.operand, promotion.partner)))
        if not is_kept and rule.is_needed(context, promotion, uses[promotion]):
            rule.rewrite(context, promotion, uses[promotion])
            done.add(promotion.operand)


def _is_kept_already(operand: ast.expr | None) -> bool:
    return isinstance(operand, ast.Call) and ast.unparse(operand.func).startswith("by_value")


def _has_guards(module: Module) -> bool:
    """Whether an earlier run has been over its values. A second look would guard the guards."""
    return any(
        name.startswith("compat_shims.data.") and is_library_helper(name) for name in module.summary.imports
    )


def _is_migrated(module: Module) -> bool:
    """The file decides, since translating a module's queues adds imports to its summary."""
    imports_shims = any(name.startswith("compat_shims") for name in module.summary.imports)
    return imports_shims and "compat_shims" in module.modules.read(module.path).text


def _code_round(modules: list[Module]) -> set[Module]:
    """These modules, the scripts that use them and all that those import, unless it is TF2 code."""
    users = reachable(modules, lambda module: module.modules.importers[module])
    return {one for one in reachable(users, lambda module: module.imported) if one.dialect is not Dialect.TF2}
