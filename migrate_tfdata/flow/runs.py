"""The runs of a selection, and the places at which the passes that they read begin."""

import ast
from collections.abc import Iterator
from itertools import product

from migrate_tfdata.analysis import trace
from migrate_tfdata.analysis.hazards.feeds import catches_refused_feed
from migrate_tfdata.analysis.tensorflow.sessions import initializers_in
from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.analysis.values import (
    NONE,
    Container,
    DataIterator,
    Handle,
    Initializer,
    Placeholder,
    Plumbing,
    Session,
    Tensor,
    atoms,
    leaves,
    sources_of,
)
from migrate_tfdata.flow import feeds
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import end_may_be_caught
from migrate_tfdata.flow.facts import quoted
from migrate_tfdata.flow.graph import Arrival, Fed, Feed, Pipeline, Run, Start, Stream
from migrate_tfdata.flow.reading import Pass, expects_unstarted, origins_read_by
from migrate_tfdata.flow.slices import ONE_TENSOR, Slice
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding

_ONE_SESSION = "read the iterator in one session at a time"


class Runs:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self._key_names = feeds.key_names(self.selection.others)
        self._runs: dict[ast.AST, Run] = {}
        self._readers: dict[object, set[ast.AST]] = {}
        self._read: dict[Pass, dict[Holding, list[Frame]]] = {}
        """For each pass, the stream whose iterator serves it, and the frames that take from that."""

    def add(self, runs: list[trace.Run]) -> None:
        for frame in self.builder.frames:
            for node, placeholder in feeds.keys_in(self.selection, frame):
                self.builder.graph.feed_keys[node] = self._key_names[placeholder.site.node]
        for node in dict.fromkeys(run.site.node for run in runs):
            assert isinstance(node, ast.Call)
            self._runs[node] = Run(node, self.facts.scope(node))
            self._add_fetch(self._runs[node], self.facts.runs[node])
        self.builder.graph.runs += self._runs.values()
        for run in (run for run in runs if run.feed and catches_refused_feed(run)):
            self._keep_starts_of(run)

    def _keep_starts_of(self, run: trace.Run) -> None:
        """The program waits for the error of a feed, so this start matters even if nothing reads its pass."""
        for iterator in run.starts.keys() & self.selection.origins:
            for one in (one for one in self.builder.readers.passes[iterator] if one.site == run.site):
                for root in self.builder.streams.find(run.site.frame, iterator, run.site.node).roots():
                    self._read.setdefault(one, {}).setdefault(root, [])

    def _add_fetch(self, run: Run, calls: list[trace.Run]) -> None:
        fetching = [one for one in calls if self._fetches_tensors(one)]
        if not fetching:
            return
        fetches = calls[0].fetches.node
        if len(fetching) < len(calls) or fetches is None:
            raise self.facts.refusal(run.node, "this run fetches tensors on some calls only", ONE_TENSOR)
        is_display = isinstance(fetches, (ast.List, ast.Tuple)) and not any(
            isinstance(one, ast.Starred) for one in fetches.elts
        )
        results = fetches.elts if is_display and isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
        slices = [Slice(self.builder, one.site.frame, run.node, results) for one in calls]
        for piece, call in zip(slices, calls, strict=True):
            piece.check_roots()
            fed = feeds.fed_values(self.selection, call, self._key_names)
            self._follow_handles(piece, fed)
            for feed, placeholder in piece.placeholders.items():
                self._give(run, call, feed, fed.get(placeholder))
        run.use = self.builder.use(slices)
        run.may_write = any(call.may_write for call in calls)
        run.is_endless = all(
            self.builder.readers.is_endless(one, origin) for one in calls for origin in origins_read_by(one)
        )
        run.end_is_caught = not run.is_endless and any(map(end_may_be_caught, calls))
        for piece, call in zip(slices, calls, strict=True):
            for holding in piece.holdings.values():
                assert isinstance(holding, Holding)
                self.note_read(call, holding)

    def _fetches_tensors(self, run: trace.Run) -> bool:
        node, found = run.site.node, list(leaves(run.fetches.value))
        if not run.sessions or not all(isinstance(one, Session) or one in NONE for one in run.sessions):
            reason = "the session that runs this comes from code that cannot be seen"
            raise self.facts.refusal(node, reason, "open the session in the project's own code")
        if not self.selection.drops_all_plumbing:
            sources = sources_of(run.fetches.value)
            if not any(map(self.selection.has, sources)):
                return False
            if not all(map(self.selection.has, sources)):
                reason = "this run needs both the data and something that stays in the graph"
                raise self.facts.refusal(node, reason, "fetch the data by itself")
        if not all(isinstance(atom, (Tensor, Initializer, Plumbing, Handle)) for atom in found):
            what = quoted(run.fetches.node) if run.fetches.node else "what is fetched"
            raise self.facts.refusal(node, f"{what} cannot be followed back to where it is built", ONE_TENSOR)
        kinds = [
            bool(atoms(found, Tensor)),
            bool(atoms(found, Handle)),
            bool(initializers_in(run.fetches.value)),
        ]
        if sum(kinds) > 1:
            reason = "this run both starts an iterator and fetches something"
            raise self.facts.refusal(node, reason, "run the initializer by itself")
        return kinds[0]

    def _follow_handles(self, piece: Slice, fed: dict[Placeholder, Fed]) -> None:
        for take, iterator in piece.holdings.items():
            if isinstance(iterator, DataIterator):
                handle = fed.get(iterator.handle) if iterator.handle else None
                if handle is None or handle.node is None or handle.key:
                    reason = "whose string handle this is fed is known only at run time"
                    raise self.facts.refusal(piece.node, reason, feeds.ONLY_PLACEHOLDERS)
                piece.holdings[take] = self.builder.streams.denoted_by(piece.frame, handle.node)

    def _give(self, run: Run, call: trace.Run, feed: Feed, value: Fed | None) -> None:
        if value is None and not (feed.placeholder and "input" in feed.placeholder.arguments):
            reason = "a placeholder that the statements behind this run need is not fed here"
            raise self.facts.refusal(run.node, reason, "keep what it computes in variables of its own")
        if run.fed.setdefault(feed, value or Fed(None)) != (value or Fed(None)):
            raise self.facts.refusal(
                run.node, "this feeds other placeholders on each call", feeds.ONLY_PLACEHOLDERS
            )
        feed.checks_shape |= catches_refused_feed(call)

    # Passes.

    def note_read(self, run: trace.Run, holding: Holding) -> None:
        origins = [origin for origin in holding.origins if origin in origins_read_by(run)]
        passes = [one for origin in origins for one in self.builder.readers.passes_before(run, origin)]
        if not passes or expects_unstarted(run, origins):
            reason = "nothing starts the iterator before this reads it"
            raise self.facts.refusal(run.site.node, reason, "run its initializer first")
        for one, root in product(passes, holding.roots()):
            if one.origin in root.origins:
                users = self._read.setdefault(one, {}).setdefault(root, [])
                users += [run.site.frame] if root is holding else []

    def add_starts(self) -> None:
        for origin in {one.origin: None for one in self._read}:
            self._check_sessions(self.builder.readers.runs.get(origin, []))
        found: dict[tuple[Frame, ast.AST], list[Start]] = {}
        sharing: dict[Stream, list[tuple[Frame, list[Frame], Start]]] = {}
        for one, roots in self._read.items():
            if len(roots) > 1:
                reason = "one pass over this iterator is read through two functions that each get its dataset"
                raise self.facts.refusal(one.origin.site.node, reason, PASS_DATASETS)
            ((root, users),) = roots.items()
            frame, start = self._opening(one, root) if one.session else self._start(one, root)
            users = users + [near for near, _, lent in self.builder.lent if lent is root]
            sharing.setdefault(root.stream, []).append((frame, users, start))
            self._check_instances(one, frame, start.node)
            self._check_lending(one, root)
            start.readers = self._readers.setdefault((start.node, start.reading), set())
            start.readers.update(run.site.node for run in self.builder.readers.of(one))
            start.is_after &= root.stream.arrival is not Arrival.MADE and not self._is_needed_at_once(
                start, root
            )
            if start not in found.setdefault((frame, start.node), []):
                found[frame, start.node].append(start)
        for node in dict.fromkeys(node for _, node in found):
            self._keep(node, [starts for (_, other), starts in found.items() if other is node])
        for stream, passes in sharing.items():
            self._place_cursor(stream, passes)

    def _is_needed_at_once(self, start: Start, root: Holding) -> bool:
        """Whether the statement that brings a dataset also reads it, or hands on its iterator."""
        if isinstance(start.node, (ast.arg, ast.If)):
            return False
        calls = (
            call.call
            for _, call, lent in self.builder.lent
            if lent is root and call.call and call.call is not start.node
        )
        return any(
            self.facts.is_inside(node, self.facts.statement(start.node)) for node in (*start.readers, *calls)
        )

    def _place_cursor(self, stream: Stream, passes: list[tuple[Frame, list[Frame], Start]]) -> None:
        """`passes` has the call that starts each, and those that read it."""
        stream.shares_cursor = any(user is not frame for frame, users, _ in passes for user in users)
        scopes = {frame.scope for frame, _, _ in passes}
        is_seen = all(frame in user.closures() for frame, users, _ in passes for user in users)
        if stream.shares_cursor and len(scopes) == 1 and is_seen:
            stream.cursor_scope = scopes.pop()
        elif stream.shares_cursor and (
            start := next(
                (one for _, _, one in passes if one.reading.route.imports and not one.reading.route.prefix),
                None,
            )
        ):
            reason = "this starts an iterator that it imports by name, and that other code reads"
            raise self.facts.refusal(start.node, reason, PASS_DATASETS)

    def _check_instances(self, one: Pass, frame: Frame, node: ast.AST) -> None:
        if self.builder.is_made_in_finished_loop(one.origin.site, frame, node):
            reason = "a loop makes an iterator in each turn, and they are read after it"
            raise self.facts.refusal(
                one.origin.site.node,
                reason,
                "keep the datasets in a list, and make each iterator where it is read",
            )

    def _keep(self, node: ast.AST, by_frame: list[list[Start]]) -> None:
        if any(set(map(_identity, starts)) != set(map(_identity, by_frame[0])) for starts in by_frame):
            reason = "this starts another iterator for each caller of its function"
            raise self.facts.refusal(node, reason, PASS_DATASETS)
        run = self._runs.get(node)
        (run.starts if run else self.builder.graph.starts).extend(by_frame[0])

    def _start(self, one: Pass, root: Holding) -> tuple[Frame, Start]:
        frame, node = one.site[:2]
        if not self.builder.routes.between(frame, root.frame, node):
            return self._start_on_arrival(one, root)
        if not self.facts.is_unconditional(node) or self.facts.effects_before(node):
            raise self.facts.refusal(node, "this initializer is run inside an expression", "run it by itself")
        call = next(run for run in self.facts.runs[node] if run.site == one.site)
        start = Start(node, self.builder.streams.reading(frame, root, node))
        assert isinstance(one.origin, DataIterator)
        start.dataset = self._initializer_in(call, one.origin, root)
        if not (start.dataset or root.stream.has_dataset):
            raise self.facts.refusal(
                node, "the dataset that this starts cannot be followed", "build it in this project's own code"
            )
        pipelines = list(self._pipelines_started(call, start, root))
        if len({tuple(one.builder.use.feeds) if one.builder else None for one in pipelines}) > 1:
            reason = "this starts one of several datasets, which need different placeholders"
            raise self.facts.refusal(node, reason, "run each initializer by its own name")
        if pipelines and (builder := pipelines[0].builder):
            start.builder = tuple(builder.use.feeds)
            given = {
                key.site.node: value
                for key, value in feeds.fed_values(self.selection, call, self._key_names).items()
            }
            for feed in start.builder:
                self._give(self._runs[node], call, feed, given.get(feed.node))
        return frame, start

    def _initializer_in(self, run: trace.Run, iterator: DataIterator, root: Holding) -> ast.expr | None:
        """The expression that has become a dataset. None where the iterator's own initializer is run."""
        fetches, frame = run.fetches.node, run.site.frame
        assert fetches
        parts = fetches.elts if isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
        for part in parts:
            value = frame.values[part]
            initializers = initializers_in(value)
            if not any(one.iterator is iterator for one in initializers):
                continue
            is_dataset = all(isinstance(atom, Initializer) and atom.datasets for atom in value)
            is_fixed = len(value) == 1 or all(
                isinstance(one, Initializer) and one.iterator in root.origins for one in value
            )
            if is_dataset and is_fixed and not root.stream.mapped_by:
                return part
            if (
                is_fixed
                and not any(one.datasets for one in initializers)
                and all(_is_fixed(one) for one in value)
            ):
                return None
        reason = f"which iterator {quoted(fetches)} starts, or with which dataset, is known only at run time"
        raise self.facts.refusal(fetches, reason, "run each initializer by its own name")

    def _pipelines_started(self, run: trace.Run, start: Start, root: Holding) -> Iterator[Pipeline]:
        if start.dataset:
            made = atoms(run.site.frame.values[start.dataset], Initializer)
            yield from (self.builder.graph.replacements[one.site.node] for one in made if one.site)
        else:
            streams = (self.builder.made(origin).stream for origin in root.origins)
            yield from (pipeline for stream in streams for pipeline in stream.datasets.values())

    def _start_on_arrival(self, one: Pass, root: Holding) -> tuple[Frame, Start]:
        """The function that gets the dataset starts it, if nothing else can come between."""
        stream = root.stream
        entry = next(iter(root.frame.statements.values()))
        is_once = (
            stream.arrival is Arrival.GIVEN
            and not entry.repeats_within(one.site)
            and one.site.time < entry.time
        )
        others = [other for other, roots in self._read.items() if root in roots and other is not one]
        is_plain = stream.has_dataset and not stream.is_built
        if (
            not is_once
            or not is_plain
            or any(other.site.time > entry.time and not other.site.loops for other in others)
        ):
            reason = "one function starts the iterator, and another that is out of its reach reads it"
            raise self.facts.refusal(one.site.node, reason, PASS_DATASETS)
        return root.frame, Start(
            stream.node, self.builder.streams.reading(root.frame, root, stream.node), is_after=True
        )

    def _opening(self, one: Pass, root: Holding) -> tuple[Frame, Start]:
        """A pass without an initializer begins as late as its stream and its session both exist."""
        assert isinstance(one.session, Session)
        session, stream, streams = one.session.site, root.stream, self.builder.streams
        builder = () if stream.is_built else None
        if any(pipeline.builder and pipeline.builder.use.feeds for pipeline in stream.datasets.values()):
            reason = "this one-shot iterator depends on a placeholder"
            raise self.facts.refusal(stream.node, reason, "make it initializable")
        arrived = (
            self.facts.site(root.frame, stream.node)
            if stream.arrival is not Arrival.GIVEN
            else next(iter(root.frame.statements.values()))
        )
        readers = [run.site.frame for run in self.builder.readers.of(one)]
        is_lent = any(lent is root for _, _, lent in self.builder.lent)
        for frame in session.frame.callers() if session.time > arrived.time else ():
            node = frame.call_towards(session)
            assert node
            is_arrival = frame is root.frame and self.facts.statement(node) is self.facts.statement(
                stream.node
            )
            is_too_late = (
                is_lent
                and frame is not root.frame
                and root.frame not in frame.callers()
                and not root.stream.is_stored
            )
            outlasts = (
                all(frame in reader.callers() for reader in readers)
                or stream.is_stored
                or frame.caller is None
            )
            if (
                is_arrival
                or is_too_late
                or not outlasts
                or not self.builder.routes.between(frame, root.frame, node)
            ):
                continue
            inner_loops = [loop for loop in session.loops if loop not in self.facts.site(frame, node).loops]
            if inner_loops or not self.facts.is_unconditional(node):
                reason = "this session is opened in a loop or an expression, and used elsewhere"
                raise self.facts.refusal(session.node, reason, _ONE_SESSION)
            return frame, Start(node, streams.reading(frame, root, node), builder=builder)
        is_alone = sum(root in roots for roots in self._read.values()) == len(root.origins)
        is_repeated = (
            session.repeats_within(arrived)
            if session.time > arrived.time
            else arrived.repeats_within(one.site)
        )
        if (not is_alone and not root.is_choice) or (
            is_repeated and stream.arrival is not Arrival.RETURNED and session.time > arrived.time
        ):
            reason = "sessions that are out of this iterator's reach each start it again"
            raise self.facts.refusal(session.node, reason, PASS_DATASETS)
        if is_repeated and session.time > arrived.time:
            raise self.facts.refusal(
                session.node, "this session is opened in a loop, and used elsewhere", _ONE_SESSION
            )
        if (
            arrived.repeats_within(one.site)
            and stream.arrival is not Arrival.MADE
            and one.origin.site.time < arrived.time
            and session.time < arrived.time
        ):
            reason = "this gets an iterator again and again, in the middle of its pass"
            raise self.facts.refusal(stream.node, reason, PASS_DATASETS)
        return root.frame, Start(
            stream.node, streams.reading(root.frame, root, stream.node), builder=builder, is_after=True
        )

    def _check_lending(self, one: Pass, root: Holding) -> None:
        """A function that keeps a running iterator would not notice a new start."""
        for near, call, holding in self.builder.lent:
            entry = next(iter(call.statements.values()))
            is_kept = call is near or call.scope.is_generator or self.builder.routes.keeper(call)
            last = max(site.time for inner in call.below() for site in inner.statements.values())
            is_later = one.site.time > last or (call is not near and one.site.repeats_within(entry))
            if (
                root in holding.roots()
                and is_kept
                and is_later
                and not (
                    one.session
                    and len(self.builder.readers.passes[one.origin]) == 1
                    and not one.site.repeats_within(entry)
                )
            ):
                reason = "this keeps an iterator that is started again elsewhere"
                raise self.facts.refusal(call.scope.node, reason, PASS_DATASETS)

    def _check_sessions(self, readers: list[trace.Run]) -> None:
        """Each session has a position of its own in the data. One iterator can serve them only in turn."""
        by_sessions = {run.sessions: run for run in readers}
        for run, other in ((run, other) for run in readers for other in by_sessions.values()):
            pairs = product(atoms(run.sessions, Session), atoms(other.sessions, Session))
            if run.sessions != other.sessions and any(
                _overtakes(new.site, old.site, run.site) for old, new in pairs
            ):
                raise self.facts.refusal(
                    run.site.node, "two open sessions read the same iterator", _ONE_SESSION
                )


def _identity(start: Start) -> tuple[object, ...]:
    return start.reading, start.dataset, start.builder


def _is_fixed(atom: object) -> bool:
    """Whether a list or a group of initializers holds the same ones however the program went."""
    if not isinstance(atom, Container):
        return True
    return (
        not atom.rest
        and not atom.changed_at
        and all(len(item) == 1 and _is_fixed(item[0]) for item in atom.items.values())
    )


def _overtakes(new: Site, old: Site, run: Site) -> bool:
    """Whether a new session may have opened by the time that an older one runs."""
    comes_round = any(loop in run.loops and loop not in old.loops for loop in new.loops)
    is_same_program = list(run.frame.callers())[-1] is list(new.frame.callers())[-1]
    return old.time < new.time and is_same_program and (run.time > new.time or comes_round)
