"""The hazards that are found in a whole trace, before any edit is planned."""

from collections.abc import Iterator

from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.plan.hazards.early_errors import early_errors
from migrate_tfdata.plan.hazards.feeds import hidden_sizes, refused_feeds
from migrate_tfdata.plan.hazards.hazard import Hazard
from migrate_tfdata.plan.hazards.identity import tensors_as_cache_keys
from migrate_tfdata.plan.hazards.unseen_changes import flows_swapped_from_afar

_SEARCHES = (early_errors, refused_feeds, hidden_sizes, tensors_as_cache_keys, flows_swapped_from_afar)


def find_hazards(trace: Trace) -> Iterator[Hazard]:
    for search in _SEARCHES:
        yield from search(trace)
