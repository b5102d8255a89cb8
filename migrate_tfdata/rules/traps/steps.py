"""Look for each trap."""

from collections.abc import Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.rules.traps.generator_length import generator_length
from migrate_tfdata.rules.traps.save_and_load import save_and_load
from migrate_tfdata.rules.traps.stale_checkpoint import stale_checkpoint
from migrate_tfdata.rules.traps.window_of_structures import window_of_structures


def check_traps(trace: Trace, drafts: Mapping[Module, Draft]) -> None:
    for trap in (save_and_load, window_of_structures, generator_length, stale_checkpoint):
        trap(trace, drafts)
