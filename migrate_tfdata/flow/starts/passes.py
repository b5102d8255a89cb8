"""Give each pass that is read its start, and each stream the scope in which its iterator lives."""

import ast
from typing import NamedTuple

from migrate_tfdata.analysis.trace import Frame, Site
from migrate_tfdata.flow.facts import entry_site, last_time
from migrate_tfdata.flow.graph import Arrival, Start, Stream
from migrate_tfdata.flow.reading import Pass
from migrate_tfdata.flow.runs import Runs
from migrate_tfdata.flow.starts.initializers import start_at_initializer
from migrate_tfdata.flow.starts.sessions import check_sessions_take_turns, start_with_session
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding, Loan


class _Placed(NamedTuple):
    """A pass, with the call that starts it and those that use its iterator."""

    start: Start
    starter: Frame
    users: list[Frame]


class Starts:
    def __init__(self, runs: Runs) -> None:
        self.runs, self.builder, self.facts = runs, runs.builder, runs.facts
        self._readers: dict[object, set[ast.AST]] = {}

    def add(self) -> None:
        for origin in dict.fromkeys(one.origin for one in self.runs.read):
            check_sessions_take_turns(self.facts, self.builder.readers.runs.get(origin, []))
        by_node: dict[ast.AST, dict[Frame, list[Start]]] = {}
        by_stream: dict[Stream, list[_Placed]] = {}
        for one, roots in self.runs.read.items():
            if len(roots) > 1:
                reason = "one pass over this iterator is read through two functions that each get its dataset"
                raise self.facts.refusal(one.origin.site.node, reason, PASS_DATASETS)
            ((root, takers),) = roots.items()
            starter, start = self._start(one, root)
            lenders = [loan.lender for loan in self.builder.streams.loans_of(root)]
            by_stream.setdefault(root.stream, []).append(_Placed(start, starter, [*takers, *lenders]))
            starts = by_node.setdefault(start.node, {}).setdefault(starter, [])
            if start not in starts:
                starts.append(start)
        for node, by_frame in by_node.items():
            self._keep(node, *by_frame.values())
        for stream, passes in by_stream.items():
            self._place_cursor(stream, passes)

    def _start(self, one: Pass, root: Holding) -> tuple[Frame, Start]:
        find = start_with_session if one.session else start_at_initializer
        frame, start = find(self.runs, one, root)
        if self.facts.is_made_in_finished_loop(one.origin.site, frame, start.node):
            reason = "a loop makes an iterator in each turn, and they are read after it"
            remedy = "keep the datasets in a list, and make each iterator where it is read"
            raise self.facts.refusal(one.origin.site.node, reason, remedy)
        for loan in self.builder.streams.loans:
            if root in loan.holding.roots() and self._misses_start(loan, one):
                reason = "this keeps an iterator that is started again elsewhere"
                raise self.facts.refusal(loan.inside.scope.node, reason, PASS_DATASETS)
        # The passes that one place starts, in all the calls of its function, share their readers.
        start.readers = self._readers.setdefault((start.node, start.reading), set())
        start.readers.update(run.site.node for run in self.builder.readers.of(one))
        if root.stream.arrival is Arrival.MADE or self._is_needed_at_once(start, root):
            start.is_after = False
        return frame, start

    def _misses_start(self, loan: Loan, one: Pass) -> bool:
        """Whether a running iterator is still kept when another pass replaces it."""
        call, is_returned = loan.inside, loan.inside is loan.lender
        is_suspended = call.scope.is_generator and not self._is_done_by(call, one.site)
        if not (is_returned or is_suspended or self.builder.routes.keeper(call)):
            return False
        is_repeated = one.site.repeats_within(entry_site(call))
        is_only_pass = one.session and len(self.builder.readers.passes[one.origin]) == 1
        if is_only_pass and not is_repeated:
            return False
        return one.site.time > last_time(call) or (is_repeated and not is_returned)

    def _is_done_by(self, generator: Frame, site: Site) -> bool:
        """A generator that only a `for` loop holds cannot go on outside that loop."""
        loop = self.facts.parent(generator.call) if generator.call else None
        if not (isinstance(loop, ast.For) and generator.caller):
            return False
        place = generator.caller.call_towards(site)
        return place is not None and not self.facts.is_inside(place, loop)

    def _is_needed_at_once(self, start: Start, root: Holding) -> bool:
        """Whether the statement that brings a dataset also reads it, or hands on its iterator."""
        if isinstance(start.node, (ast.arg, ast.If)):
            return False
        calls = [loan.inside.call for loan in self.builder.streams.loans_of(root)]
        users = [*start.readers, *(call for call in calls if call and call is not start.node)]
        return any(self.facts.is_inside(user, self.facts.statement(start.node)) for user in users)

    def _keep(self, node: ast.AST, starts: list[Start], *in_other_calls: list[Start]) -> None:
        for others in in_other_calls:
            if len(others) != len(starts) or any(start not in starts for start in others):
                reason = "this starts another iterator for each caller of its function"
                raise self.facts.refusal(node, reason, PASS_DATASETS)
        owner = self.runs.by_node.get(node) or self.builder.graph
        owner.starts += starts

    def _place_cursor(self, stream: Stream, passes: list[_Placed]) -> None:
        stream.shares_cursor = any(user is not one.starter for one in passes for user in one.users)
        if not stream.shares_cursor:
            return
        scopes = {one.starter.scope for one in passes}
        if len(scopes) == 1 and all(one.starter in user.closures() for one in passes for user in one.users):
            stream.cursor_scope = scopes.pop()
            return
        for one in passes:
            route = one.start.reading.route
            if route.imports and not route.prefix:
                reason = "this starts an iterator that it imports by name, and that other code reads"
                raise self.facts.refusal(one.start.node, reason, PASS_DATASETS)
