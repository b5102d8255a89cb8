"""Which code a flow needs, as far as the names in the modules' summaries show."""

from migrate_tfdata.analysis.focus import Routine, routine_at
from migrate_tfdata.analysis.modules import Module


def routines_of_flow(module: Module, line: int) -> set[Routine]:
    """The function that builds the flow at this line, and all that it calls."""
    found = [routine_at(module, line)]
    seen = set(found)
    for home, start in found:
        mentions = next(routine.mentions for routine in home.summary.routines if routine.line == start)
        for other in (home, *home.imported):
            called = ((other, routine.line) for routine in other.summary.routines if routine.name in mentions)
            new = [routine for routine in called if routine not in seen]
            seen.update(new)
            found += new
    return seen
