"""Whether a queue that is built by hand may be filled by hand too, as far as the summaries show."""

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.symbols import curated

_OTHER_FILLERS = ("QueueRunner", "add_queue_runner", "concurrent.", "multiprocessing", "thread")


def is_filled_by_hand(module: Module, name: str) -> bool:
    """Whether `name` makes a plain queue, in a process that has no threads or runners to fill it."""
    if name not in curated.FIFO_QUEUES:
        return False
    used = (dotted for member in module.in_one_process for dotted, _ in member.outside_uses)
    return not any(filler in dotted for dotted in used for filler in _OTHER_FILLERS)
