"""Which modules must be analysed together."""

from collections.abc import Iterable, Iterator

from migrate_tfdata.analysis.modules import Module, Modules, reachable
from migrate_tfdata.analysis.survey.sites import may_need_changes


def programs_to_analyse(modules: Modules, targets: Iterable[Module]) -> Iterator[list[Module]]:
    """Each target that may change, with all that it imports and all that imports it."""
    changing = [module for module in targets if may_need_changes(module)]
    callers = reachable(changing, lambda module: modules.importers[module])
    needed = dict.fromkeys(reachable(callers, lambda module: module.imported))

    def neighbours(module: Module) -> list[Module]:
        return [other for other in (*module.imported, *modules.importers[module]) if other in needed]

    while needed:
        program = reachable([next(iter(needed))], neighbours)
        for module in program:
            del needed[module]
        yield sorted(program, key=lambda module: module.path)
