"""Decide which version of TensorFlow each module was written for."""

from compat_shims.provided import existed
from migrate_tfdata.analysis.graph_names import reads_graph_names
from migrate_tfdata.analysis.graph_users import graph_sources
from migrate_tfdata.analysis.keras import model_sources, uses_old_standalone_keras
from migrate_tfdata.analysis.modules import Dialect, Module, Modules, reachable
from migrate_tfdata.analysis.summary import TEST_SESSION_METHODS, TF1_METHODS, TF2_METHODS, Use
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import ApiName, Fate, api_name, keras_path, prefixes, verdict
from migrate_tfdata.symbols.keras import SESSION_NAMES
from migrate_tfdata.symbols.libraries import is_library_helper
from migrate_tfdata.symbols.private import private_name_exists
from migrate_tfdata.symbols.table import lookup

_EAGER_NAMES = ("GradientTape", "function")
_WITH_A_GRAPH = {Dialect.TF2: Dialect.UPGRADED, Dialect.UNDECIDED: Dialect.COMPAT}
_HARMLESS_IN_TF2 = curated.names("enable_eager_execution enable_v2_behavior get_default_graph")
_STILL_IN_EARLY_TF2 = ("estimator", "python")


def decide_dialects(modules: Modules, assume: Dialect | None) -> None:
    """A module's own names decide. Failing that its importers do, if they agree, and then `assume`."""
    own_methods = {name for module in modules for name in module.summary.methods}
    for module in modules:
        module.dialect = _own_dialect(module, own_methods)
    _follow_imports(modules)
    for module in modules:
        if module.dialect is Dialect.UNDECIDED and model_sources(module):
            module.dialect = Dialect.TF1
    for module in filter(_is_plain_script, modules):
        module.graph_sources = graph_sources(module)
        module.dialect = Dialect.TF1 if module.graph_sources else module.dialect
    decided = {module for module in modules if module.dialect is not Dialect.UNDECIDED}

    inherited: dict[Module, set[Dialect]] = {}
    # What a bridged module calls without the shim is already TF2.
    pending = [(module, Dialect.TF2 if module.is_bridged else module.dialect) for module in decided]
    while pending:
        importer, dialect = pending.pop()
        for module in importer.imported:
            if module not in decided and dialect not in inherited.setdefault(module, set()):
                inherited[module].add(dialect)
                pending.append((module, dialect))
    for module, dialects in inherited.items():
        if dialects == {Dialect.TF1, Dialect.COMPAT}:
            module.dialect = Dialect.TF1
        elif len(dialects) == 1:
            (module.dialect,) = dialects

    for module in modules:
        if _needs_estimator(module):
            module.dialect = _WITH_A_GRAPH.get(module.dialect, module.dialect)
        if module.dialect is Dialect.COMPAT and _reads_as_tf1(module):
            module.dialect = Dialect.TF1
        if assume and module.dialect is Dialect.UNDECIDED:
            module.dialect = assume
        elif assume and module.dialect is Dialect.COMPAT:
            module.dialect = Dialect.TF1 if assume is Dialect.TF1 else Dialect.UPGRADED


def _follow_imports(modules: Modules) -> None:
    """A module that imports code which runs only on TF1 was run on TF1, unless it imports TF2 code too."""

    def open_importers(module: Module) -> list[Module]:
        return list(filter(_may_be_tf1, modules.importers[module]))

    tf1_modules = [module for module in modules if module.dialect is Dialect.TF1 and not module.is_on_shim]
    for module in reachable(tf1_modules, open_importers):
        # Any other module only passes names on.
        if module.tensorflow_uses:
            module.dialect = Dialect.TF1


def _may_be_tf1(module: Module) -> bool:
    if any(other.dialect is Dialect.TF2 for other in module.imported):
        return False
    is_compat_by_default = module.dialect is Dialect.COMPAT and not _spells_compat(module)
    return module.dialect is Dialect.UNDECIDED or is_compat_by_default


def _is_plain_script(module: Module) -> bool:
    """It does not name TensorFlow, and no module that does is there to call it."""
    is_open = module.dialect is Dialect.UNDECIDED or (module.dialect is Dialect.TF1 and module.is_on_shim)
    if not is_open or module.tensorflow_uses or not module.imported:
        return False
    return not module.is_imported_by_tensorflow_code


def _needs_estimator(module: Module) -> bool:
    return any(
        api.name.startswith("estimator") and "ModeKeys" not in api.name for api, _ in module.tensorflow_uses
    )


def _spells_compat(module: Module) -> bool:
    spelled = (*module.summary.imports, *(dotted for dotted, _ in module.outside_uses))
    return any(dotted.startswith(("compat_shims", "tensorflow.compat.v", "tf_keras")) for dotted in spelled)


def _reads_as_tf1(module: Module) -> bool:
    """Early releases of TF2 had Estimator and test sessions too. That matters only for names that changed."""
    if _spells_compat(module) or any(_only_in_tf2(api) for api, _ in module.tensorflow_uses):
        return False
    verdicts = (verdict(api.name) for api, _ in module.tensorflow_uses)
    symbols = (lookup(symbol) for symbol, fate, _ in verdicts if fate is Fate.COMPAT)
    return not any(symbol and symbol.in_tf2 for symbol in symbols)


def _own_dialect(module: Module, own_methods: set[str]) -> Dialect:
    attributes = module.summary.attributes.keys() - own_methods
    uses = module.tensorflow_uses
    imports = [api for name in module.summary.imports if (api := api_name(name))]
    aliased = [api for name in module.summary.aliased if (api := api_name(name))]
    plain = [(api, use) for api, use in uses if api.version is None]
    imports_only_v1 = bool(imports) and all(api.version == 1 for api in imports)

    is_tf1 = (
        any(_only_in_tf1(api, use) for api, use in plain)
        or any(api.version is None and _only_in_tf1(api, Use()) for api in imports + aliased)
        or _calls_tf1_dataset_methods(module, attributes)
        or _needs_lost_private_name(module)
        or any(dotted.startswith("tensorflow.contrib.") for dotted, _ in module.outside_uses)
    )
    only_runs_on_tf2 = any(_only_in_tf2(api) for api, _ in plain) or any(
        name.partition(".")[0] in ("compat_shims", "tf_keras") and not is_library_helper(name)
        for name in module.summary.imports
    )
    is_eager = bool(uses and attributes & TF2_METHODS) or any(api.name in _EAGER_NAMES for api, _ in uses)
    plumbing = {api.name for api, _ in uses if api.name in curated.PLUMBING}
    # Code for early releases of TF2 asked for that version, so that it ran on 1.15 too.
    asks_for_tf2 = "enable_v2_behavior" in plumbing or any(api.version == 2 for api in imports)
    if asks_for_tf2 and plumbing and plumbing <= _HARMLESS_IN_TF2 and not (is_tf1 or imports_only_v1):
        return Dialect.UPGRADED if module.is_on_shim else Dialect.TF2
    has_graph_code = bool(plumbing or (uses and attributes & TEST_SESSION_METHODS and not is_eager))
    if module.is_on_shim and (imports_only_v1 or not is_tf1):
        return Dialect.TF1 if imports_only_v1 else Dialect.UPGRADED
    if is_tf1 or any(keras_path(dotted) in SESSION_NAMES for dotted, _ in module.outside_uses):
        return Dialect.COMPAT if only_runs_on_tf2 else Dialect.TF1
    if imports_only_v1 and (has_graph_code or not is_eager):
        return Dialect.TF1
    if has_graph_code:
        return Dialect.UPGRADED if only_runs_on_tf2 else Dialect.COMPAT
    if only_runs_on_tf2 or is_eager:
        return Dialect.TF2
    return (
        Dialect.TF1 if uses_old_standalone_keras(module) or reads_graph_names(module) else Dialect.UNDECIDED
    )


def _needs_lost_private_name(module: Module) -> bool:
    used = (*module.summary.imports, *(dotted for dotted, _ in module.outside_uses))
    names = (dotted.removeprefix("tensorflow.") for dotted in used if dotted.startswith("tensorflow.python."))
    return any(existed(name) and not private_name_exists(name) for name in names)


def _calls_tf1_dataset_methods(module: Module, attributes: set[str]) -> bool:
    """TF2 datasets lack these methods, but compat.v1.data has functions of the same names."""
    as_functions = {
        position
        for api, use in module.tensorflow_uses
        if api.name.rpartition(".")[2] in TF1_METHODS
        for position in use.positions
    }
    methods = attributes & TF1_METHODS - {"make_initializer"}
    return any(set(module.summary.attributes[name]) - as_functions for name in methods)


def _only_in_tf1(api: ApiName, use: Use) -> bool:
    if api.name in curated.ITERATOR_MAKERS or api.name.partition(".")[0] == "examples":
        return True
    symbol = next(filter(None, map(lookup, prefixes(api.name))), None) if api.name else None
    if symbol is None or symbol.name.partition(".")[0] in _STILL_IN_EARLY_TF2:
        return False
    if symbol.name.partition(".")[0] in curated.KERAS_ALIASES:
        return symbol.kind == "function" and symbol.name.rpartition(".")[2] not in curated.KERAS_FUNCTIONS
    if not symbol.in_tf2:
        return symbol.in_tf1
    if symbol.name != api.name or any(name.startswith("**") for name in symbol.new_parameters):
        return False
    return bool(use.keywords.intersection(symbol.old_parameters).difference(symbol.new_parameters))


def _only_in_tf2(api: ApiName) -> bool:
    symbol = lookup(verdict(api.name).symbol)
    return bool(symbol and symbol.in_tf2 and not symbol.in_tf1)
