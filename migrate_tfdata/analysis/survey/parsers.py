"""Where parsing may stand before batching, as far as the summaries show. Most projects are ruled out here."""

from collections.abc import Callable

from migrate_tfdata.analysis.focus import Routine, routine_at, summary_of
from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.survey.focus import with_callers
from migrate_tfdata.symbols import curated

_PARSERS = curated.names("decode_csv decode_raw parse_single_example")
_MAPPING = curated.names("map map_and_batch")
_BATCHING = curated.names("batch batch_and_drop_remainder map_and_batch padded_batch") | {
    name.rpartition(".")[2] for name in curated.BATCHERS
}


def parsing_routines(module: Module) -> list[Routine]:
    uses = (use for api, use in module.tensorflow_uses if api.name.rpartition(".")[2] in _PARSERS)
    return list(dict.fromkeys(routine_at(module, line) for use in uses for line, _ in use.positions))


def importers_of(module: Module) -> list[Module]:
    """With the module itself."""
    return reachable([module], lambda one: one.modules.importers[one])


def _may_map_and_batch(routine: Routine) -> bool:
    """A queue has no `map` until it is translated."""
    module, mentions = routine[0], summary_of(routine).mentions
    has_queue = any(api.name in curated.BATCHERS for api, _ in module.tensorflow_uses)
    return not mentions.isdisjoint(_BATCHING) and (has_queue or not mentions.isdisjoint(_MAPPING))


def modules_round_parsers(module: Module, may_be_eager: Callable[[Module], bool]) -> list[Module]:
    """The modules that decide whether this one's parsing can move. Empty if it surely cannot."""
    parsers = parsing_routines(module)
    callers = with_callers(importers_of(module), parsers) if parsers else None
    builders = [home for home, _ in filter(_may_map_and_batch, callers or ()) if may_be_eager(home)]
    if not callers or not builders:
        return []
    imported = (other for home in (module, *builders) for other in home.imported)
    return sorted({*(home for home, _ in callers), *imported}, key=lambda one: one.path)
