"""The hazards that are found in a whole trace, before any edit is planned."""

from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.early_errors import early_errors
from migrate_tfdata.analysis.hazards.feeds import hidden_sizes
from migrate_tfdata.analysis.hazards.hazard import Hazard
from migrate_tfdata.analysis.hazards.identity import tensors_as_cache_keys
from migrate_tfdata.analysis.hazards.lost_callbacks import lost_callbacks
from migrate_tfdata.analysis.hazards.unseen_changes import flows_swapped_from_afar
from migrate_tfdata.analysis.trace import Trace

_SEARCHES = (early_errors, hidden_sizes, tensors_as_cache_keys, flows_swapped_from_afar, lost_callbacks)


def find_hazards(trace: Trace) -> Iterator[Hazard]:
    for search in _SEARCHES:
        yield from search(trace)
