"""Clear the scopes that an earlier run added, once the user has ported the model and no graph is left.

import compat_shims.v1 as tf                    import tensorflow as tf
with eager():                                   rows = tf.data.Dataset.range(4)
    rows = tf.compat.v2.data.Dataset.range(4)   for row in rows:
for row in batches(rows):
"""

import ast
from collections.abc import Collection
from functools import cache

from migrate_tfdata.analysis.focus import routine_at, summary_of
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.summary import TEST_SESSION_METHODS, alias_of, imported_reads, loaded_name
from migrate_tfdata.analysis.survey.obstacles import Kind, obstacles_in
from migrate_tfdata.analysis.survey.sites import flow_sites
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.behaviour.steps import keep_behaviour
from migrate_tfdata.symbols.fates import BRIDGE_NAMES, SCOPE_NAMES, SHIM, Fate, canonical, verdict
from migrate_tfdata.symbols.ops import RANDOM

_NEED_A_GRAPH = (BRIDGE_NAMES | {"compat_shims.as_dataset"}) - SCOPE_NAMES
_WHY = "no graph is left in this program, so this is plain TF2 now"


def modules_to_clear(program: list[Module], targets: Collection[Module]) -> list[Module]:
    """Those with scopes, and those that were on the shim with them."""
    can_do_without = cache(lambda module: _can_do_without_graph(module, targets))
    found: dict[Module, None] = {}
    for module in (module for module in program if module.has_scopes and module in targets):
        on_shim = [one for one in module.in_one_process if one.is_on_shim]
        concerned = {other for one in (module, *on_shim) for other in one.in_one_process}
        if all(map(can_do_without, concerned)) and _has_known_callers(module):
            found.update(dict.fromkeys([module, *on_shim]))
    return list(found)


def _can_do_without_graph(module: Module, targets: Collection[Module]) -> bool:
    outside = [dotted for dotted, _ in module.outside_uses]
    if any(dotted.startswith((*_NEED_A_GRAPH, "compat_shims.tf1")) for dotted in outside):
        return False
    if not module.is_on_shim:
        return not module.has_graph_code
    names = [api.name for api, _ in module.tensorflow_uses if api.version == 1]
    # Outside a scope, pipelines and random ops have still to be given TF1's order and seeds.
    has_tf1_order = any(name.startswith("data.") or canonical(name) in RANDOM for name in names)
    return module in targets and not (
        (has_tf1_order and not module.has_scopes)
        or any(verdict(name).fate in (Fate.PLUMBING, Fate.QUEUE) for name in names)
        or any(obstacle.kind is not Kind.BRIDGE for obstacle in obstacles_in(module))
        or any("keras" in dotted for dotted in outside)
        or module.summary.mentions_any(TEST_SESSION_METHODS)
        or flow_sites(module)
    )


def _has_known_callers(module: Module) -> bool:
    """A function that nothing in the project calls may be there for TF1 code elsewhere."""
    uses = (use for dotted, use in module.outside_uses if dotted in SCOPE_NAMES)
    # A decorator is on the line above its function.
    lines = (line + below for use in uses for line, _ in use.positions for below in (0, 1))
    names = {summary_of(routine_at(module, line)).name for line in lines} - {""}
    return all(any(one.summary.mentions_any([name]) for one in module.in_one_process) for name in names)


def cleared(module: Module) -> Draft:
    """Its pipelines are TF2 code already, so only names and scopes change."""
    draft = Draft(module)
    if draft.shim_name == "tf":
        draft.tf = "tf"
    for refusal in keep_behaviour(Trace(), {module: draft}, [], set()):
        raise refusal
    for scope, read, dotted in imported_reads(draft.syntax.scopes):
        outside = module.modules.outside_name(module, dotted)
        if outside in SCOPE_NAMES:
            if not (read.call and draft.fixes(read.call, Code.BRIDGE, _WHY)):
                raise RefusalError(module, read.node, "this scope cannot be cleared")
            (_clear_eager if outside.endswith("eager") else _clear_batches)(draft, read.call)
        elif module.is_on_shim:
            package = alias_of(read.root.id, scope, draft.syntax.scopes)
            if package == "tensorflow" or (package == SHIM and read.attributes[:2] == ("compat", "v2")):
                _spell_plainly(draft, read.root, levels=2 if package == SHIM else 0)
    for alias, statement in draft.syntax.scopes.imports.items():
        if isinstance(alias, ast.alias) and loaded_name(alias, statement) in (SHIM, *SCOPE_NAMES):
            draft.explain(statement, Code.BRIDGE, _WHY)
    return draft


def _clear_eager(draft: Draft, call: ast.Call) -> None:
    text, parent = draft.text, draft.syntax.parents[call]
    statement = draft.syntax.statement_of(call)
    if isinstance(parent, (*FUNCTIONS, ast.ClassDef)) and call in parent.decorator_list:
        start, end = text.span(call)
        following = len(text.text) - len(text.text[end:].lstrip())
        draft.edits.append(text.edit(Span(text.text.rindex("@", 0, start), following)))
    elif (
        isinstance(statement, ast.With)
        and statement.items == [parent]
        and not statement.items[0].optional_vars
    ):
        draft.restructuring.unwrapped.add(statement)
    else:
        raise RefusalError(draft.module, call, "this scope is used as a value")


def _clear_batches(draft: Draft, call: ast.Call) -> None:
    loop = draft.syntax.parents[call]
    if len(call.args) != 1:
        raise RefusalError(draft.module, call, "`iter` cannot stand in for this")
    if isinstance(loop, ast.For) and call.args[0].lineno == call.end_lineno:
        draft.edits.append(draft.text.edit(call, call.args[0]))
    else:
        draft.edits.append(draft.text.edit(call.func, draft.builtin("iter")))


def _spell_plainly(draft: Draft, root: ast.Name, levels: int) -> None:
    """Both `tf2` and `tf.compat.v2` become `tf`. `levels` counts the attributes that go with the root."""
    node: ast.AST = root
    for _ in range(levels):
        node = draft.syntax.parents[node]
    draft.edits.append(draft.text.edit(node, draft.tf))
