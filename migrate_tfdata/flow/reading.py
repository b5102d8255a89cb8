"""Which runs read each iterator or queue, and in which of its passes."""

from typing import NamedTuple

from migrate_tfdata.analysis.passes import is_endless, passes_of
from migrate_tfdata.analysis.trace import Run, Site, Start, Trace
from migrate_tfdata.analysis.values import (
    NONE,
    Atom,
    DataIterator,
    Dataset,
    Dequeue,
    IteratorKind,
    Queue,
    Session,
    atoms,
    join,
    sources_of,
)
from migrate_tfdata.flow.selection import Origin
from migrate_tfdata.symbols import curated


class Pass(NamedTuple):
    """An initializer is run, or a one-shot iterator or a queue meets a new session."""

    site: Site
    origin: Origin
    datasets: tuple[Dataset, ...] = ()
    session: Atom | None = None


class Readers:
    """The runs and the passes of each iterator or queue."""

    def __init__(self, trace: Trace) -> None:
        self.runs: dict[Origin, list[Run]] = {}
        for run in trace.runs:
            for origin in origins_read_by(run):
                self.runs.setdefault(origin, []).append(run)
        self.passes: dict[Origin, list[Pass]] = {}
        for one in passes_of(trace):
            self.passes.setdefault(one.iterator, []).append(Pass(*one))
        for dequeue in trace.dequeues:
            sessions = join(*(run.sessions for run in self.runs.get(dequeue, ())))
            self.passes[dequeue] = [
                Pass(max(dequeue.site, session.site, key=lambda site: site.time), dequeue, (), session)
                for session in atoms(sessions, Session)
            ]

    def passes_before(self, run: Run, origin: Origin) -> list[Pass]:
        """The passes that a run may be part of."""
        passes = self.passes.get(origin, [])
        if starts_by_itself(origin):
            return [one for one in passes if one.session in run.sessions]
        assert isinstance(origin, DataIterator)
        starts = {start.site for start in atoms(run.reads.get(origin, ()), Start)}
        made, frame = origin.site.frame, run.site.frame
        # A method that nothing in the project calls may be called after any other.
        is_unordered = frame not in made.callers() and made not in frame.callers() and origin.site in starts
        return [one for one in passes if is_unordered or one.site in starts]

    def of(self, one: Pass) -> list[Run]:
        """The runs that may be part of a pass."""
        return [run for run in self.runs.get(one.origin, ()) if one in self.passes_before(run, one.origin)]

    def is_endless(self, run: Run, origin: Origin) -> bool:
        if isinstance(origin, Dequeue):
            return not any(_counts_epochs(made) for made in queue_chain(origin))
        datasets = [last for one in self.passes_before(run, origin) for last in one.datasets]
        return all(map(is_endless, datasets or origin.datasets))


def origins_read_by(run: Run) -> list[Origin]:
    return [*run.reads, *atoms(sources_of(run.fetches.value), Dequeue)]


def expects_unstarted(run: Run, origins: list[Origin]) -> bool:
    """Whether the program counts on the error of an iterator that nothing has started."""
    if "FailedPrecondition" not in run.site.frame.module.syntax.source.text:
        return False
    iterators = (one for one in atoms(origins, DataIterator) if not starts_by_itself(one))
    # The place that makes an iterator stands among its starts for as long as no initializer may have run.
    return any(start.site == one.site for one in iterators for start in atoms(run.reads.get(one, ()), Start))


def starts_by_itself(origin: Origin) -> bool:
    return isinstance(origin, Dequeue) or origin.kind is IteratorKind.ONE_SHOT


def queue_inputs(dequeue: Dequeue) -> list[Dequeue]:
    """The ops whose elements go into this one's queue."""
    sources = sources_of(join(*(argument.value for argument in dequeue.arguments.values())))
    earlier = (one for one in atoms(sources, Dequeue) if one.site.time < dequeue.site.time)
    return sorted(earlier, key=lambda one: one.site.time)


def queue_chain(dequeue: Dequeue) -> list[Dequeue | Queue]:
    """All the queue ops that lead to this one, in order, and then itself."""
    given = join(*(argument.value for argument in dequeue.arguments.values()))
    before = [made for earlier in queue_inputs(dequeue) for made in queue_chain(earlier)]
    return list(dict.fromkeys([*before, *atoms(join(given, dequeue.owners), Queue), dequeue]))


def _counts_epochs(made: Dequeue | Queue) -> bool:
    is_given = "num_epochs" in made.arguments and made.arguments["num_epochs"].value != NONE
    return is_given or made.name in curated.FIFO_QUEUES
