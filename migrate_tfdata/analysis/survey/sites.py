"""Where a module has flows, and whether it can need changes at all, as far as its summary shows."""

from collections.abc import Iterable

from migrate_tfdata.analysis.keras import keras_package, needs_keras_2
from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.summary import TF1_METHODS, TRAP_METHODS, Position
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import ApiName, api_name, verdict
from migrate_tfdata.symbols.table import lookup

UPDATES = frozenset(["apply_gradients", "minimize"])
_SITES = curated.ITERATOR_MAKERS | curated.PRODUCERS
_INPUT_FUNCTION_MAKERS = (".numpy_input_fn", ".pandas_input_fn", ".generator_input_fn")
_SITE_ENDINGS = ("DataProvider", *curated.HAND_BUILT_QUEUES, "tf_record_iterator")


def flow_sites(module: Module) -> list[Position]:
    """Where the module makes an iterator, a record iterator or an input queue."""
    if not module.dialect.builds_graphs:
        return []
    uses = (
        use for api, use in module.tensorflow_uses if api.name in _SITES or api.name.endswith(_SITE_ENDINGS)
    )
    positions = {position for use in uses for position in use.positions}
    own = {routine.name for routine in module.summary.routines if routine.owner}
    for method in TF1_METHODS - {"make_initializer"} - own:
        positions.update(module.summary.attributes.get(method, ()))
    return sorted(positions)


def estimator_inputs(module: Module) -> list[Position]:
    """The input functions that an Estimator may read, but for those whose iterator or queue is their flow."""
    made = (use for api, use in module.tensorflow_uses if api.name.endswith(_INPUT_FUNCTION_MAKERS))
    positions = [position for use in made for position in use.positions]
    users = (
        reachable([module], lambda one: one.modules.importers[one])
        if module.summary.functions_of_data
        else []
    )
    if any(user.uses_estimator for user in users):
        given = {name for user in users for name in user.summary.given_as_input_fn}
        lines = [line for line, _ in (*flow_sites(module), *positions)]
        for function in module.summary.functions_of_data:
            is_input = function.is_named_input_fn or function.name in given
            if is_input and not any(function.position[0] <= line <= function.last_line for line in lines):
                positions.append(function.position)
                lines.append(function.position[0])
    return sorted(positions) if module.dialect.builds_graphs else []


def bridged_sites(module: Module) -> list[Position]:
    uses = (use for dotted, use in module.outside_uses if dotted == "compat_shims.graph_iterator")
    return [position for use in uses for position in use.positions]


def looped_sites(module: Module) -> list[Position]:
    uses = (
        use for dotted, use in module.outside_uses if dotted in ("compat_shims.Feeder", "compat_shims.inputs")
    )
    return [position for use in uses for position in use.positions]


def may_need_changes(module: Module) -> bool:
    if module.dialect.builds_graphs:
        return (
            bool(
                module.tensorflow_uses
                or module.summary.attributes.keys() - TRAP_METHODS
                or module.summary.stars
                or module.graph_sources
            )
            or any(map(api_name, module.summary.imports))
            or keras_package(module) is not None
        )
    uses_datasets = any(
        api.name.startswith(("data.", "train.Checkpoint")) for api, _ in module.tensorflow_uses
    )
    if module.has_scopes or (uses_datasets and module.summary.attributes.keys() & TRAP_METHODS):
        return True
    if module.dialect is not Dialect.UNDECIDED:
        return False
    return bool(needs_keras_2(module)) or any(_may_differ(api) for api, _ in module.tensorflow_uses)


def _may_differ(api: ApiName) -> bool:
    symbol = lookup(verdict(api.name).symbol)
    return (
        api.version is None
        and symbol is not None
        and symbol.name != "keras"
        and (symbol.twin != symbol.name or "standardization" in symbol.name)
    )


def trains(modules: Iterable[Module]) -> bool:
    return any(module.summary.mentions_any(UPDATES) for module in modules)
