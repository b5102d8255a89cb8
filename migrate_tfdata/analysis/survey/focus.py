"""Find the parts of a program that are worth following, from the modules' summaries alone."""

from collections.abc import Callable, Collection, Iterator

from migrate_tfdata.analysis.focus import Focus, Routine, routine_at
from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.summary import TEST_SESSION_METHODS, TF1_METHODS, TRAP_METHODS
from migrate_tfdata.analysis.survey.sites import UPDATES, may_need_changes, trains
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import is_graph_bound, is_op, keras_path

_FLOW_METHODS = TF1_METHODS | {"get_next", "string_handle"}
_FLOW_NAMES = (
    curated.ITERATOR_MAKERS | curated.PRODUCERS | curated.FIFO_QUEUES | curated.READERS | curated.BATCHERS
)
_RUN_METHODS = TEST_SESSION_METHODS | {"eval", "evaluate", "run"}
_STAGES = frozenset(["batch", "flat_map", "interleave", "padded_batch", "prefetch"])
_NEEDS_CHECKING = frozenset(["int16", "int8", "set_random_seed", "uint16", "uint8"])
_MOST_CALLERS = 100
_TENSOR_MEMBERS = frozenset(["get_shape", "output_classes", "output_shapes", "output_types"])


def focus_on_data(program: list[Module], shimmed: Collection[Module]) -> Focus:
    """A model's runs are followed too, if that does not make the program too large."""
    if trains(program) and not any(module.uses_estimator for module in program):
        focus = _focus(program, shimmed, follows_runs=True)
        if focus.has_all_callers:
            return focus
    return _focus(program, shimmed, follows_runs=False)


def _focus(program: list[Module], shimmed: Collection[Module], follows_runs: bool) -> Focus:
    focus = Focus(set(shimmed))
    seeds: list[Routine] = []
    for module in program:
        if module in shimmed:
            seeds += [*_naming(module, _FLOW_NAMES.__contains__), *_mentioning(module, _FLOW_METHODS)]
            seeds += _calling_tf2(module)
            if follows_runs:
                seeds += [
                    *_naming(module, curated.SESSIONS.__contains__),
                    *_mentioning(module, {"run", *UPDATES}),
                ]
            focus.shallow.update(_mentioning(module, _RUN_METHODS), _naming(module, _may_fix_an_order))
            focus.models.update(_naming(module, is_graph_bound))
        elif may_need_changes(module) or (module.dialect.builds_graphs and _imports_ops(module)):
            seeds += [*_naming(module, is_op), *_mentioning(module, _FLOW_METHODS | _TENSOR_MEMBERS)]
            seeds += _mentioning(module, {"shape"} if module.tensorflow_uses else ())
            is_graph_code = module.dialect.builds_graphs and _has_to_do_with_ops(module)
            seeds += _mentioning(module, _RUN_METHODS if is_graph_code else ())
            seeds += _mentioning(module, TRAP_METHODS if not module.dialect.builds_graphs else ())
    callers = with_callers(program, list(seeds))
    focus.followed, focus.has_all_callers = callers or set(seeds), callers is not None
    if not focus.has_all_callers:
        focus.shallow = {one for one in focus.shallow if one[0].summary.mentions_any(_NEEDS_CHECKING)}
    focus.shallow -= focus.followed
    building = (
        one for module in shimmed for one in (*_naming(module, _is_data), *_mentioning(module, _STAGES))
    )
    focus.builders = set(building)
    focus.models -= focus.followed | focus.builders
    if focus.has_all_callers:
        focus.with_ops = {one for module in program for one in _naming(module, _is_more_than_an_option)}
    else:
        with_ops = [module for module in program if _makes_ops(module)]
        focus.plain = set(program) - set(reachable(with_ops, lambda one: one.modules.importers[one]))
    return focus


def _makes_ops(module: Module) -> bool:
    uses_keras = any(keras_path(dotted) or dotted.startswith("tf_") for dotted, _ in module.outside_uses)
    return uses_keras or any(is_op(api.name) for api, _ in module.tensorflow_uses)


def _imports_ops(module: Module) -> bool:
    return any(map(_makes_ops, module.imported))


def _has_to_do_with_ops(module: Module) -> bool:
    return (
        _makes_ops(module)
        or _imports_ops(module)
        or bool(module.summary.attributes.keys() & TEST_SESSION_METHODS)
        or any("TestCase" in api.name for api, _ in module.tensorflow_uses)
    )


def _is_more_than_an_option(name: str) -> bool:
    return is_op(name) and name.partition(".")[0] not in curated.SESSION_OPTIONS


def _is_data(name: str) -> bool:
    return name.startswith(("data.", "contrib.data.", "lookup.", "contrib.lookup."))


def _may_fix_an_order(name: str) -> bool:
    return name.endswith("set_random_seed")


def _naming(module: Module, is_wanted: Callable[[str], bool]) -> Iterator[Routine]:
    uses = (use for api, use in module.tensorflow_uses if is_wanted(api.name))
    return (routine_at(module, line) for use in uses for line, _ in use.positions)


def _mentioning(module: Module, names: Collection[str]) -> Iterator[Routine]:
    return ((module, one.line) for one in module.summary.routines if not one.mentions.isdisjoint(names))


def _calling_tf2(module: Module) -> list[Routine]:
    """Such calls need an eager scope."""
    others = [other for other in module.imported if other.dialect is Dialect.TF2]
    names = {routine.name for other in others for routine in other.summary.routines}
    return [(module, 0), *_mentioning(module, names)] if others else []


def with_callers(program: list[Module], seeds: list[Routine]) -> set[Routine] | None:
    """By name, in the modules that import the callee's. None if they are too many."""
    most = len(set(seeds)) + _MOST_CALLERS
    members, found = set(program), set[Routine]()
    routines = {(module, routine.line): routine for module in program for routine in module.summary.routines}
    users: dict[Module, list[Module]] = {}
    searched: set[tuple[Module, str]] = set()
    for module, line in seeds:
        if (module, line) in found:
            continue
        found.add((module, line))
        if len(found) > most:
            return None
        if module not in users:
            users[module] = reachable([module], lambda one: members.intersection(one.modules.importers[one]))
        routine = routines[module, line]
        names = {routine.name} if line else _variables_of(module)
        for user in users[module]:
            names |= _other_names(user, names)
            fresh = {name for name in names if (user, name) not in searched}
            searched.update((user, name) for name in fresh)
            seeds += _mentioning(user, fresh) if fresh else ()
        if routine.owner and routine.name == routine.owner:
            seeds += [
                (module, other.line) for other in module.summary.routines if other.owner == routine.owner
            ]
    return found


def _other_names(module: Module, names: set[str]) -> set[str]:
    """What the module calls these, as after `from inputs import load as load_batches`."""
    exports = module.summary.exports.items()
    return {name for name, alias in exports if alias and alias.rpartition(".")[2] in names}


def _variables_of(module: Module) -> set[str]:
    """What its own code builds, other code reads by these names."""
    defined = {name for routine in module.summary.routines for name in (routine.name, routine.owner)}
    return {name for name, alias in module.summary.exports.items() if alias is None} - defined
