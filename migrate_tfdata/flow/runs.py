"""The runs of a selection: what each fetches, what it feeds, and which passes it reads."""

import ast

from migrate_tfdata.analysis import trace
from migrate_tfdata.analysis.hazards.feeds import catches_refused_feed
from migrate_tfdata.analysis.tensorflow.sessions import initializers_in
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import (
    NONE,
    Handle,
    Placeholder,
    Pull,
    Session,
    Tensor,
    atoms,
    leaves,
    sources_of,
)
from migrate_tfdata.flow import feeds
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import end_may_be_caught, is_followed
from migrate_tfdata.flow.facts import quoted, written_items
from migrate_tfdata.flow.graph import Fed, Feed, Run
from migrate_tfdata.flow.reading import Pass, expects_unstarted, origins_read_by
from migrate_tfdata.flow.slices import ONE_TENSOR, Slice
from migrate_tfdata.flow.slicing import slice_of
from migrate_tfdata.flow.streams import Holding


class Runs:
    """A `Run` of the graph stands for a `trace.Run` in each chain of calls. Here those are its `calls`."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.by_node: dict[ast.AST, Run] = {}
        self.read: dict[Pass, dict[Holding, list[Frame]]] = {}
        """For each pass, the stream whose iterator serves it, and the frames that take from that."""
        self._key_names = feeds.key_names(self.selection.others)

    def add(self, calls: list[trace.Run]) -> None:
        for node, placeholder in feeds.keys_in(self.selection):
            self.builder.graph.feed_keys[node] = self._key_names[placeholder.site.node]
        for node in dict.fromkeys(call.site.node for call in calls):
            assert isinstance(node, ast.Call)
            run = self.by_node[node] = Run(node, self.facts.scope(node))
            self._add_fetch(run, self.facts.runs[node])
            self.builder.graph.runs.append(run)
        for call in calls:
            if call.feed and catches_refused_feed(call):
                self._keep_starts_of(call)

    # Fetches.

    def _add_fetch(self, run: Run, calls: list[trace.Run]) -> None:
        fetching = list(filter(self._fetches_tensors, calls))
        if not fetching:
            return
        fetches = calls[0].fetches.node
        if len(fetching) < len(calls) or fetches is None:
            raise self.facts.refusal(run.node, "this run fetches tensors on some calls only", ONE_TENSOR)
        results = written_items(fetches) or [fetches]
        slices = {call: slice_of(self.builder, call.site.frame, run.node, results) for call in calls}
        for call, piece in slices.items():
            piece.check_is_exact()
            fed = self.fed_by(call)
            self._follow_handles(piece, fed)
            for feed, placeholder in piece.placeholders.items():
                self.give(call, feed, fed.get(placeholder))
        run.use = self.builder.use(list(slices.values()))
        run.may_write = any(call.may_write for call in calls)
        run.is_endless = all(
            self.builder.readers.is_endless(call, one) for call in calls for one in origins_read_by(call)
        )
        run.end_is_caught = not run.is_endless and any(map(end_may_be_caught, calls))
        for call, piece in slices.items():
            for holding in piece.holdings:
                self.note_read(call, holding)

    def _fetches_tensors(self, call: trace.Run) -> bool:
        node, fetched = call.site.node, call.fetches.value
        if not call.sessions or not all(isinstance(one, Session) or one in NONE for one in call.sessions):
            reason = "the session that runs this comes from code that cannot be seen"
            raise self.facts.refusal(node, reason, "open the session in the project's own code")
        if not self.selection.drops_all_plumbing:
            are_selected = [self.selection.has(source) for source in sources_of(fetched)]
            if not any(are_selected):
                return False
            if not all(are_selected):
                reason = "this run needs both the data and something that stays in the graph"
                raise self.facts.refusal(node, reason, "fetch the data by itself")
        if not is_followed(call):
            what = quoted(call.fetches.node) if call.fetches.node else "what is fetched"
            raise self.facts.refusal(node, f"{what} cannot be followed back to where it is built", ONE_TENSOR)
        tensors, handles = atoms(leaves(fetched), Tensor), atoms(leaves(fetched), Handle)
        kinds = [kind for kind in (tensors, handles, initializers_in(fetched)) if kind]
        if len(kinds) > 1:
            reason = "this run both starts an iterator and fetches something"
            raise self.facts.refusal(node, reason, "run the initializer by itself")
        return bool(tensors)

    # Feeds.

    def fed_by(self, call: trace.Run) -> dict[Placeholder, Fed]:
        return feeds.fed_values(self.selection, call, self._key_names)

    def give(self, call: trace.Run, feed: Feed, value: Fed | None) -> None:
        """Note the value that a call feeds, or None if it feeds none."""
        run = self.by_node[call.site.node]
        has_default = feed.placeholder and "input" in feed.placeholder.arguments
        if value is None and not has_default:
            reason = "a placeholder that the statements behind this run need is not fed here"
            raise self.facts.refusal(run.node, reason, "keep what it computes in variables of its own")
        value = value or Fed(None)
        if run.fed.setdefault(feed, value) != value:
            reason = "this feeds other placeholders on each call"
            raise self.facts.refusal(run.node, reason, feeds.ONLY_PLACEHOLDERS)
        feed.checks_shape |= catches_refused_feed(call)

    def _follow_handles(self, piece: Slice, fed: dict[Placeholder, Fed]) -> None:
        """A take from a string handle reads the stream whose handle the run feeds."""
        for taken in piece.taken.values():
            if taken.holding is None and isinstance(taken.source, Pull):
                placeholder = taken.source.iterator.handle
                handle = fed.get(placeholder) if placeholder else None
                if handle is None or handle.node is None or handle.key:
                    reason = "whose string handle this is fed is known only at run time"
                    raise self.facts.refusal(piece.node, reason, feeds.ONLY_PLACEHOLDERS)
                taken.holding = self.builder.streams.denoted_by(piece.frame, handle.node)

    # Passes.

    def note_read(self, call: trace.Run, holding: Holding) -> None:
        origins = [origin for origin in holding.origins if origin in origins_read_by(call)]
        passes = [one for origin in origins for one in self.builder.readers.passes_before(call, origin)]
        if not passes or expects_unstarted(call, origins):
            reason = "nothing starts the iterator before this reads it"
            raise self.facts.refusal(call.site.node, reason, "run its initializer first")
        for one in passes:
            for root in holding.roots():
                if one.origin in root.origins:
                    takers = self._takers(one, root)
                    if root is holding:
                        takers.append(call.site.frame)

    def _keep_starts_of(self, call: trace.Run) -> None:
        """The program waits for the error of a feed, so this start matters even if nothing reads its pass."""
        frame, node = call.site[:2]
        for iterator in call.starts:
            if iterator not in self.selection.origins:
                continue
            for one in self.builder.readers.passes[iterator]:
                if one.site == call.site:
                    for root in self.builder.streams.find(frame, iterator, node).roots():
                        self._takers(one, root)

    def _takers(self, one: Pass, root: Holding) -> list[Frame]:
        """Asking for them makes the pass count as read."""
        return self.read.setdefault(one, {}).setdefault(root, [])

    def passes_over(self, root: Holding) -> list[Pass]:
        return [one for one, roots in self.read.items() if root in roots]
