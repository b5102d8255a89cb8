"""An outcome that needs a rule which the user has turned off is ruled out."""

import ast
from collections.abc import Iterable, Iterator

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import Dequeue, Placeholder, atoms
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


def require_on(rule: Code, sites: Iterable[Site]) -> None:
    for site in sites:
        if not is_on(rule, site):
            raise _refusal(site.frame.module, site.node, rule)


def require_rules_on(selection: Selection) -> None:
    trace = selection.facts.trace
    queues = [
        one
        for last in atoms([*selection.origins, *selection.fed_to_graph], Dequeue)
        for one in queue_chain(last)
    ]
    require_on(Code.QUEUE_TO_DATASET, (one.site for one in queues))
    require_on(Code.PLACEHOLDER, (one.site for one in atoms(selection.others, Placeholder)))
    calls = (
        site
        for site in trace.model_calls
        for node in ast.walk(site.node)
        if selection.origins.intersection(origins_in(site.frame.values.get(node, ())))
    )
    require_on(Code.DATASET_ARGUMENT, calls)
    made = [*trace.sessions, *trace.runs] if selection.drops_all_plumbing else []
    iterators = (one for one in trace.iterators if one in selection.origins)
    require_on(Code.EAGER_LOOP, [*(one.site for one in iterators), *(one.site for one in made)])


def _refusal(module: Module, node: ast.AST, rule: Code) -> RefusalError:
    code = Code.FILE_KEPT if rule in _ALWAYS_NEEDED else Code.SHIMMED
    return RefusalError(
        module, node, f"it needs rule {rule.value}, which is turned off", code, "turn that rule on"
    )
