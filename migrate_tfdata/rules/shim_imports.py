"""Make a module's TF1 names come from the shim."""

import ast
from collections.abc import Iterator

from compat_shims.provided import existed, provides
from migrate_tfdata.analysis.modules import Dialect
from migrate_tfdata.analysis.scopes import Read, bound_name
from migrate_tfdata.analysis.summary import imported_name, imported_reads, loaded_name
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.spans import Edit
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.graph_scope import enter_graph_scope
from migrate_tfdata.rules.names.patches import patched_names
from migrate_tfdata.rules.names.rename import is_borrowed_from_absl
from migrate_tfdata.symbols.fates import SHIM, ApiName, Fate, api_name, is_private, prefixes, verdict
from migrate_tfdata.symbols.private import private_name_exists
from migrate_tfdata.symbols.table import lookup

KEEPS_ITS_GRAPH = "this module keeps its graph, which the shim runs"
_PACKAGES = (ApiName("", None), ApiName("", 1))
_ONLY_ON_THE_SHIM = ("contrib", "estimator", "examples")


def import_the_shim(draft: Draft) -> None:
    module, imports = draft.module, draft.syntax.scopes.imports
    patched = patched_names(draft)
    reads = [
        (read, dotted, api)
        for _, read, dotted in imported_reads(draft.syntax.scopes)
        if dotted not in patched and (api := api_name(module.modules.outside_name(module, dotted) or ""))
    ]
    lost = {dotted for _, dotted, api in reads if _is_lost(api.name)}
    moved = {
        alias: api
        for alias, statement in imports.items()
        if isinstance(alias, ast.alias) and (api := _moved(draft, loaded_name(alias, statement), lost))
    }
    gets_the_shim = any(
        not api.name and imports[alias] in draft.syntax.tree.body for alias, api in moved.items()
    )
    if module.graph_sources and not (module.is_on_shim or gets_the_shim):
        enter_graph_scope(draft)
    for statement in dict.fromkeys(imports.values()):
        draft.edits += _import_edits(
            draft, statement, {one: moved[one] for one in statement.names if one in moved}
        )
    # Plain `import a.b` binds `a`, which becomes the whole shim.
    on_shim = {imported_name(alias, imports[alias]) for alias in moved}
    for read, dotted, api in reads:
        root = ".".join(dotted.split(".")[: -len(read.attributes) or None])
        is_root_on_shim = root.startswith(SHIM) or bool(on_shim.intersection(prefixes(root)))
        needs_shim = (dotted in lost or is_root_on_shim) if is_private(api.name) else _is_tf1(draft, api)
        if draft.converts(read.node) or not needs_shim or (is_root_on_shim and _leads_to(api, root, read)):
            continue
        if is_borrowed_from_absl(module, dotted) or (dotted.startswith("*.") and _is_own_alias(draft, read)):
            continue
        if api_name(module.modules.outside_name(module, root) or "") in _PACKAGES and not api_name(root):
            draft.forced_imports[f"import {SHIM} as {read.root.id}"] = None
            draft.explain(draft.syntax.tree, Code.SHIM_IMPORT, KEEPS_ITS_GRAPH)
        else:
            draft.explain(read.node, Code.SHIM_IMPORT, "this needs a graph, which the shim gives it")
            shim = _name_of_the_shim(draft, moved)
            draft.edits.append(draft.text.edit(read.node, f"{shim}.{api.name}".rstrip(".")))


def _is_own_alias(draft: Draft, read: Read) -> bool:
    """As `flags` in `flags = tf.app.flags`, which follows its right-hand side to the shim."""
    scopes = draft.syntax.scopes
    return any(binding in scopes.aliases for binding in scopes.module.bindings.get(read.root.id, ()))


def _is_lost(name: str) -> bool:
    """Whether 1.15 had this private name, and only the shim can stand in for it now."""
    return is_private(name) and not private_name_exists(name) and (existed(name) or provides(name))


def _leads_to(api: ApiName, root: str, read: Read) -> bool:
    """Whether the read is right as it stands, once its root comes from the shim."""
    imported = api_name(root)
    return imported is not None and ".".join([imported.name, *read.attributes]).lstrip(".") == api.name


def _name_of_the_shim(draft: Draft, moved: dict[ast.alias, ApiName]) -> str:
    """Go through the module's `tf` if that becomes the shim, so that it needs no second alias."""
    scopes = draft.syntax.scopes
    for alias, api in moved.items():
        name = bound_name(alias)
        bindings = [binding for scope in scopes.module.walk() for binding in scope.bindings.get(name, ())]
        if not api.name and bindings == [alias] and name in scopes.module.bindings:
            return name
    return draft.shim if "tf" in draft.all_names else draft.library(SHIM, "tf")


def _is_tf1(draft: Draft, api: ApiName) -> bool:
    if draft.module.is_on_shim and verdict(api.name).fate in (Fate.SAME, Fate.EQUIVALENT, Fate.COMPAT):
        return False  # Whoever put the module on the shim left this name off it, and it works in both modes.
    if api.version is not None or draft.module.dialect is Dialect.UPGRADED:
        return api.version == 1
    symbol = lookup(verdict(api.name).symbol)
    return draft.module.dialect is Dialect.TF1 or not (symbol and symbol.in_tf2) or symbol.name == "keras"


def _import_edits(
    draft: Draft, statement: ast.Import | ast.ImportFrom, moved: dict[ast.alias, ApiName]
) -> Iterator[Edit]:
    if not moved:
        return
    draft.explain(statement, Code.SHIM_IMPORT, KEEPS_ITS_GRAPH)
    if isinstance(statement, ast.Import):
        for alias, api in moved.items():
            yield draft.text.edit(alias, _plain_import(draft, alias, api))
        return
    package = api_name(statement.module or "")
    if len(moved) == len(statement.names) and package and _is_below(package, moved):
        written = draft.text[statement]
        source = f"{SHIM}.{package.name}".rstrip(".")
        yield draft.text.edit(statement, written.replace(statement.module or "", source, 1))
        return
    kept = [draft.text[alias] for alias in statement.names if alias not in moved]
    lines = [f"from {statement.module} import {', '.join(kept)}"] if kept else []
    # The names stay in one statement's place, since statements are matched up by position later.
    for line in (*lines, *(_line(*one) for one in moved.items())):
        draft.restructuring.insert(statement, line, after=True)
    draft.restructuring.removed.add(statement)


def _plain_import(draft: Draft, alias: ast.alias, api: ApiName) -> str:
    target, name = f"{SHIM}.{api.name}".rstrip("."), bound_name(alias)
    if alias.asname:
        return f"{target} as {name}"
    is_read = any(read.root.id == name for scope in draft.syntax.scopes.module.walk() for read in scope.reads)
    return f"{SHIM} as {name}" if is_read or not api.name else target


def _is_below(package: ApiName, moved: dict[ast.alias, ApiName]) -> bool:
    return all(api.name == f"{package.name}.{alias.name}".lstrip(".") for alias, api in moved.items())


def _line(alias: ast.alias, api: ApiName) -> str:
    package, _, name = f"{SHIM}.{api.name}".rstrip(".").rpartition(".")
    if not api.name:
        return f"import {SHIM} as {bound_name(alias)}"
    line = f"from {package} import {name}"
    return line if name == bound_name(alias) else f"{line} as {bound_name(alias)}"


def _moved(draft: Draft, dotted: str, lost: set[str]) -> ApiName | None:
    """What an import has to take from the shim, if anything. `lost` has the private names that are read."""
    api = api_name(dotted)
    if api is None or not dotted.startswith("tensorflow"):
        return None
    if is_private(api.name):
        is_moved = (
            api.version == 1
            or _is_lost(api.name)
            or (api.name.endswith(".*") and existed(api.name.removesuffix(".*")))
            or any(name.startswith(f"{dotted}.") for name in lost)
        )
    elif api.version is None:
        is_moved = draft.module.dialect is Dialect.TF1 or api.name.partition(".")[0] in _ONLY_ON_THE_SHIM
    else:
        is_moved = api.version == 1
    return api if is_moved else None
