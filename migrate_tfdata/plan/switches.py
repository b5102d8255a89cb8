"""An outcome that needs a rule which the user has turned off is ruled out."""

import ast
from collections.abc import Iterable, Iterator

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.reading import queue_chain
from migrate_tfdata.flow.selection import Selection, origins_in

# Below the shim there is no outcome to move down to.
_ALWAYS_NEEDED = (Code.SHIM_IMPORT, Code.NUMPY_2, Code.KERAS_2)


def switched_off(draft: Draft) -> Iterator[RefusalError]:
    for node, rule in draft.explanations:
        if not draft.allows(node, rule):
            yield _refusal(draft.module, node, rule)


def is_on(rule: Code, site: Site) -> bool:
    module = site.frame.module
    return module.modules.options.allows(rule, module.syntax.source, position(site.node)[0])


def refusal_if_off(rule: Code, sites: Iterable[Site]) -> RefusalError | None:
    for site in sites:
        if not is_on(rule, site):
            return _refusal(site.frame.module, site.node, rule)
    return None


def require_rules_on(selection: Selection) -> None:
    for rule, sites in _needed_rules(selection).items():
        if refusal := refusal_if_off(rule, sites):
            raise refusal


def _needed_rules(selection: Selection) -> dict[Code, list[Site]]:
    trace = selection.facts.trace
    dequeues = [one for one in trace.dequeues if one in selection.origins or one in selection.fed_to_graph]
    plumbing = [iterator.site for iterator in trace.iterators if iterator in selection.origins]
    if selection.drops_all_plumbing:
        plumbing += [session.site for session in trace.sessions]
        plumbing += [run.site for run in trace.runs]
    return {
        Code.QUEUE_TO_DATASET: [made.site for last in dequeues for made in queue_chain(last)],
        Code.PLACEHOLDER: [one.site for one in trace.placeholders if one in selection.others],
        Code.DATASET_ARGUMENT: [call for call in trace.model_calls if _is_given_elements(selection, call)],
        Code.EAGER_LOOP: plumbing,
    }


def _is_given_elements(selection: Selection, call: Site) -> bool:
    values = (call.frame.values.get(node, ()) for node in ast.walk(call.node))
    return any(selection.origins.intersection(origins_in(value)) for value in values)


def _refusal(module: Module, node: ast.AST, rule: Code) -> RefusalError:
    code = Code.FILE_KEPT if rule in _ALWAYS_NEEDED else Code.SHIMMED
    reason = f"it needs rule {rule.value}, which is turned off"
    return RefusalError(module, node, reason, code, "turn that rule on")
