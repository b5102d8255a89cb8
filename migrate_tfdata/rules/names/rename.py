"""Find each TensorFlow name in a module, and apply its rule or its row of the symbol table."""

import ast
from collections.abc import Iterator
from functools import partial

from migrate_tfdata.analysis.keras import needs_keras_2
from migrate_tfdata.analysis.modules import Dialect, Module
from migrate_tfdata.analysis.scopes import Read, Scope, position
from migrate_tfdata.analysis.summary import alias_of, alias_values, imported_reads
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Edit
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names import contrib, file_matchers, operations, records  # noqa: F401  (they register rules)
from migrate_tfdata.rules.names.options import rewrite_options
from migrate_tfdata.rules.names.patches import patched_names
from migrate_tfdata.rules.names.reference import RULES, Reference
from migrate_tfdata.rules.names.results import keep_results
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import ApiName, Fate, api_name, is_absl, keras_path, prefixes, verdict
from migrate_tfdata.symbols.table import lookup

# Its answer changes when the graph goes, whichever version of TensorFlow the name is from.
_ASKS_FOR_THE_MODE = "executing_eagerly"


def rewrite_names(draft: Draft, trace: Trace) -> Iterator[RefusalError]:
    module = draft.module
    if module.dialect.builds_graphs:
        yield from keep_results(draft)
        yield from rewrite_options(draft)
    elif module.dialect is Dialect.UNDECIDED and (old_name := needs_keras_2(module)):
        yield _keras_ambiguity(draft, old_name)
    if draft.needs_shim and not draft.regions and module.dialect is Dialect.TF1:
        return
    aliased, patched = alias_values(draft.syntax.scopes), patched_names(draft)
    for scope, read, dotted in imported_reads(draft.syntax.scopes):
        api = api_name(module.modules.outside_name(module, dotted) or "")
        if api is None or keras_path(api.name) or not _may_be_tf1(api, module.dialect):
            continue
        if dotted in patched or is_borrowed_from_absl(module, dotted):
            continue
        is_converted = draft.converts(read.node) and not (draft.needs_shim and is_absl(api.name))
        if not is_converted and (api.version or module.dialect is Dialect.TF1):
            continue
        if is_converted and _is_idle_mention(draft, read, api):
            statement = draft.syntax.statement_of(read.node)
            draft.restructuring.removed.add(statement)
            draft.explain(statement, Code.TF2_NAME, f"this only mentions `tf.{api.name}`, which TF2 lacks")
            continue
        reference = Reference(draft, trace, read, api.name, partial(_spell, draft, scope, read))
        try:
            edits = _alias(reference) if read.node in aliased else _rewrite(reference)
            if _is_renamed_at_home(reference, dotted, edits):
                continue
            if edits and api.version is None and module.dialect is not Dialect.TF1 and _is_in_both(reference):
                if _has_tf2_arguments(reference):
                    continue
                raise _ambiguity(reference)
        except RefusalError as refusal:
            is_tf1 = api.version == 1 or module.dialect is Dialect.TF1 or not _is_in_both(reference)
            is_certain = is_tf1 or api.name == _ASKS_FOR_THE_MODE
            if is_converted or not is_certain:
                yield refusal if is_certain else _ambiguity(reference)
        else:
            draft.edits += edits * is_converted
            if edits and is_converted:
                draft.explain(read.node, Code.TF2_NAME, f"`tf.{api.name}` is written this way in TF2")


def is_borrowed_from_absl(module: Module, dotted: str) -> bool:
    """Whether this reads another module's `FLAGS` or the like, which that module keeps working."""
    if api_name(dotted):
        return False
    outside = (module.modules.outside_name(module, prefix) for prefix in reversed(prefixes(dotted)))
    first = next(filter(None, (api_name(name) for name in outside if name)), None)
    return first is not None and is_absl(first.name)


def _is_idle_mention(draft: Draft, read: Read, api: ApiName) -> bool:
    """As in a statement `tf.enable_eager_execution`, whose author forgot to call it."""
    is_statement = isinstance(draft.syntax.parents[read.node], ast.Expr)
    return is_statement and verdict(api.name).fate is Fate.PLUMBING


def _is_renamed_at_home(reference: Reference, dotted: str, edits: list[Edit]) -> bool:
    """Whether this reads an alias in another module of the project, and needs nothing but a new name."""
    module, read = reference.draft.module, reference.read
    owner = dotted.rpartition(".")[0]
    is_alias = bool(read.attributes) and module.modules.outside_name(module, owner) is None
    has_rule = any(prefix in RULES for prefix in prefixes(reference.name))
    target = new_name(reference.name)
    return is_alias and not has_rule and target is not None and edits == reference.renamed(target)


def _may_be_tf1(api: ApiName, dialect: Dialect) -> bool:
    if api.name == _ASKS_FOR_THE_MODE:
        return dialect.builds_graphs
    if api.version is None:
        return dialect not in (Dialect.TF2, Dialect.UPGRADED)
    return api.version == 1 and dialect.builds_graphs


def _is_in_both(reference: Reference) -> bool:
    symbol = lookup(verdict(reference.name).symbol)
    return bool(symbol and symbol.in_tf2)


def _ambiguity(reference: Reference) -> RefusalError:
    reason = (
        f"`tf.{reference.name}` means something else in TF2 than in TF1, and nothing shows which of them "
        "this module is written for; pass --assume tf1 or --assume tf2"
    )
    return reference.refusal(reason, Code.UNKNOWN_DIALECT)


def _keras_ambiguity(draft: Draft, name: str) -> RefusalError:
    places = [
        node
        for node in ast.walk(draft.syntax.tree)
        if (isinstance(node, ast.Attribute) and node.attr == name)
        or (isinstance(node, ast.keyword) and node.arg == name)
    ]
    reason = (
        f"`{name}` is gone from Keras 3, and nothing shows which TensorFlow this module is written for; "
        "pass --assume tf1, or take Keras from tf_keras if it is for an early TF2"
    )
    return RefusalError(
        draft.module, min(places, key=position, default=draft.syntax.tree), reason, Code.UNKNOWN_DIALECT
    )


def _has_tf2_arguments(reference: Reference) -> bool:
    symbol = lookup(reference.name)
    if not symbol or reference.has_unknown_arguments:
        return False
    name = reference.given.get("name")
    is_no_name = name in reference.call.args and not isinstance(reference.constant("name"), str)
    return is_no_name or any(parameter not in symbol.old_parameters for parameter in reference.given)


def _alias(reference: Reference) -> list[Edit]:
    """An alias that TF2 has no use for is dropped later, once its uses are spelled out."""
    if not reference.name:
        return []
    if reference.name.rpartition(".")[0].endswith("ModeKeys"):
        return _rewrite(reference)
    target = new_name(reference.name)
    return reference.renamed(target) if target else []


def new_name(name: str) -> str | None:
    """What a TF1 name becomes where it is only mentioned. None if that depends on how it is called."""
    symbol, fate, target = verdict(name)
    if fate in (Fate.SAME, Fate.EQUIVALENT):
        return target + name[len(symbol) :]
    return f"compat.v1.{name}" if fate is Fate.COMPAT and is_absl(name) else None


def _rewrite(reference: Reference) -> list[Edit]:
    name = reference.name
    symbol, fate, target = verdict(name)
    if found := next((RULES[prefix] for prefix in prefixes(name) if prefix in RULES), None):
        return found(reference)
    if fate is Fate.COMPAT:
        return reference.kept()
    if fate not in (Fate.SAME, Fate.EQUIVALENT) or not name:
        return []
    if fate is Fate.SAME or symbol != name:
        return reference.renamed(target + name[len(symbol) :])
    if reference.has_unknown_arguments:
        edits = reference.renamed(target) if _takes_the_same_arguments(reference, target) else None
    else:
        edits = reference.mapped_to(target)
    row = lookup(name)
    if edits is None and not (row and row.in_compat):
        raise reference.refusal(f"`tf.{name}` is given an argument that `tf.{target}` does not take")
    return reference.kept() if edits is None else edits


def _takes_the_same_arguments(reference: Reference, target: str) -> bool:
    """For a function that is passed on, and called out of sight."""
    old, new = lookup(reference.name), lookup(target)
    assert old
    assert new
    if new.kind == "class":
        return True
    for before, after in zip(old.old_parameters[:2], new.new_parameters, strict=False):
        if "name" not in (before, after) and after not in (
            before,
            *curated.RENAMED_PARAMETERS.get(before, ()),
        ):
            return False
    lost = set(old.old_parameters) - set(new.new_parameters)
    # Calls of TensorFlow's own names get their keywords mapped, so only the other calls matter.
    scopes = reference.draft.syntax.scopes
    direct = {
        read.call
        for _, read, dotted in imported_reads(scopes)
        if api_name(dotted) and read is not reference.read
    }
    for node in ast.walk(reference.draft.syntax.tree):
        if (
            isinstance(node, ast.Call)
            and node not in direct
            and lost.intersection(k.arg for k in node.keywords)
        ):
            return False
    return not (lost and reference.read.call)


def _spell(draft: Draft, scope: Scope, read: Read, target: str) -> str:
    """Go through the name that the code already uses, as long as that still leads there."""
    scopes, name = draft.syntax.scopes, read.root.id
    root = api_name(
        draft.module.modules.outside_name(draft.module, alias_of(name, scope, scopes) or "") or ""
    )
    owner = scope.owner(name)
    if root is None:
        return f"{draft.tf}.{target}"  # It goes through a module of the project.
    if draft.needs_shim and (root.version == 1 or draft.module.dialect is Dialect.TF1):
        return f"{draft.tf}.{target}"
    if not root.name:
        is_local = owner is not None and owner is not scopes.module
        return f"{name if root.version is None or is_local else draft.tf}.{target}"
    is_assigned = owner is not None and owner.bindings[name][0] in scopes.aliases
    leads_to = None
    if is_assigned or survives(root):
        leads_to = root.name if root.version == 2 else new_name(root.name)
    if leads_to and (target + ".").startswith(leads_to + "."):
        return name + target[len(leads_to) :]
    return f"{draft.tf}.{target}"


def survives(imported: ApiName) -> bool:
    """Whether an import of this name can stay as it is."""
    if imported.version == 1:
        return is_absl(imported.name)
    return imported.version == 2 or (imported.version is None and new_name(imported.name) == imported.name)
