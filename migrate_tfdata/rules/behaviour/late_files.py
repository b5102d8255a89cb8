"""Files that may appear after the op that reads them is built. TF1 looked only when the op was run."""

import ast
import math
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import PurePath

from migrate_tfdata.analysis.passes import passes_of
from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.tensorflow.sessions import initializers_in
from migrate_tfdata.analysis.trace import Frame, Site, Trace
from migrate_tfdata.analysis.values import (
    TEXT,
    UNKNOWN,
    Const,
    Dataset,
    External,
    Method,
    Session,
    Table,
    Value,
    atoms,
    only,
)
from migrate_tfdata.symbols.curated import names

# Waiting is on the list since it gives another process the time to write.
_FILE_MAKERS = (
    *("multiprocessing.", "numpy.save", "os.link", "os.rename", "os.replace", "os.symlink", "os.system"),
    *("shutil.", "subprocess.", "time.sleep", "urllib.", "tensorflow.gfile.Copy", "tensorflow.gfile.Rename"),
    *("tensorflow.io.gfile.copy", "tensorflow.io.gfile.rename"),
)
_FILE_MAKING_METHODS = names("extract extractall to_csv tofile write_bytes write_text")


class Listing:
    """A `list_files` stage. A session matched its pattern only once for each initializer op."""

    def __init__(self, trace: Trace, stage: Dataset) -> None:
        self._trace, self._stage = trace, stage
        self._passes = [
            one for one in passes_of(trace) if any(stage in last.upstream() for last in one.datasets)
        ]

    def has_several_passes(self) -> bool:
        return len(self._passes) > 1 or any(one.site.repeats_within(self._stage.site) for one in self._passes)

    def serves_several_passes(self) -> bool:
        """Whether one initializer op starts all its passes in one session."""
        starts = [one.site for one in self._passes]
        runs = [run for run in self._trace.runs if run.site in starts]
        initializers = [one for run in runs for one in initializers_in(run.fetches.value)]
        own = [one for one in initializers if any(one.iterator is other.iterator for other in self._passes)]
        sessions = [session for run in runs for session in atoms(run.sessions, Session)]
        made = [{one.site or one.iterator.site for one in own}, {session.site for session in sessions}]
        return (
            self.has_several_passes()
            and not self._stage.sources
            and all(len(sites) == 1 and not sites.pop().repeats_within(self._stage.site) for sites in made)
        )

    def may_change(self, before_first_pass: bool) -> bool:
        """Whether the program may make a file that matches, once the stage is built."""
        built = self._stage.site
        end = min(one.site.time for one in self._passes) if before_first_pass else math.inf
        pattern = next(iter(self._stage.arguments.values())).value if self._stage.arguments else ()
        return any(_calls_that_make_files(self._trace, built)) or any(
            built.time < site.time < end and _may_match(path, pattern)
            for site, path in self._trace.file_writes
        )


def _may_match(path: Value, pattern: Value) -> bool:
    known_path, known_pattern = only(path, Const), only(pattern, Const)
    if not (known_path and known_pattern):
        return True
    return fnmatch(*(PurePath(str(known.value)).name for known in (known_path, known_pattern)))


def _calls_that_make_files(trace: Trace, after: Site) -> Iterator[ast.AST]:
    """The calls of other programs and libraries between `after` and the first run that follows it."""
    first_run = next((run.site for run in trace.runs if run.site.time > after.time), None)
    if first_run is None:
        return
    for frame in after.frame.callers():
        start, end = frame.call_towards(after), frame.call_towards(first_run)
        for node in frame.effects:
            is_between = (
                start and position(start) < position(node) and (not end or position(node) < position(end))
            )
            below = (inner for callee in frame.callees.get(node, ()) for inner in callee.below())
            calls = [(frame, node), *((inner, effect) for inner in below for effect in inner.effects)]
            if is_between and any(_makes_files(*call) for call in calls):
                yield node


def _makes_files(frame: Frame, node: ast.AST) -> bool:
    callees = frame.values.get(node.func, ()) if isinstance(node, ast.Call) else ()
    return any(callee.dotted.startswith(_FILE_MAKERS) for callee in atoms(callees, External)) or any(
        callee.name in _FILE_MAKING_METHODS for callee in atoms(callees, Method)
    )


def may_get_its_file_later(trace: Trace, table: Table) -> bool:
    """TF1 read the file when the table's initializer ran, which is in the first run at the earliest."""
    if not _reads_a_file(table):
        return False
    path = table.arguments.first()
    first_run = min((run.site.time for run in trace.runs if run.site.time > table.site.time), default=0)
    for site, written in trace.file_writes:
        are_known = bool(only(path, Const) and only(written, Const))
        is_same = written == path and path not in (TEXT, UNKNOWN)
        if site.time > table.site.time and (is_same or (site.time < first_run and not are_known)):
            return True
    return any(_calls_that_make_files(trace, table.site))


def _reads_a_file(table: Table) -> bool:
    """A table that is made from an initializer has that one's arguments, and only a file's has five."""
    return "from_file" in ast.unparse(table.site.node) or len(table.arguments.values()) >= 5
