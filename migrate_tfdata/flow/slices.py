"""The backward slice of a use: the takes, feeds and ops that its values are made of, in one chain of calls.

`slicing.py` finds them, and `Builder.use` makes sure that all chains of calls show the same.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.trace import Definition, Frame, Site
from migrate_tfdata.analysis.values import (
    NONE,
    Dequeue,
    Placeholder,
    Pull,
    Risk,
    Value,
    certain_sources,
    join,
    sources_of,
)
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.facts import Facts, quoted, word_of
from migrate_tfdata.flow.graph import Copy, Feed, Op, Step, Take, Use
from migrate_tfdata.flow.selection import origins_of
from migrate_tfdata.flow.streams import Holding
from migrate_tfdata.symbols.ops import READS_ONLY_THE_SHAPE

ONE_TENSOR = "give each run one fixed set of tensors"
_NEEDLESS_TAKE = "the statements that build this also take an element that it does not need"

Result = ast.expr | Sequence[Definition]
"""An expression, or a variable as these definitions leave it."""


@dataclass
class Taken:
    """What a take gets in one chain of calls."""

    source: Pull | Dequeue
    element: Value
    holding: Holding | None
    """A take from a string handle has none, until its run says whose handle is fed."""


class Slice:
    def __init__(self, facts: Facts, frame: Frame, node: ast.AST) -> None:
        self.facts, self.frame, self.node = facts, frame, node
        self.use = Use(node, frame.scope, [])
        self.values: list[Value] = []
        """Of each result."""
        self.taken: dict[Take, Taken] = {}
        self.placeholders: dict[Feed, Placeholder] = {}
        self.frames: dict[Scope, Frame] = {}
        """The one call of each function in which its steps stand."""
        self.received_risks: frozenset[Risk] = frozenset()
        """Of the ops that are executed for the values which arrive from other functions."""
        self._times: dict[Step, tuple[int, int]] = {}

    @property
    def value(self) -> Value:
        return join(*self.values)

    @property
    def holdings(self) -> list[Holding]:
        return [taken.holding for taken in self.taken.values() if taken.holding]

    def steps_in_order(self) -> list[Step]:
        """The feeds come first, and then the other steps as the program built them."""
        return sorted(self._times, key=self._times.__getitem__)

    def node_in(self, frame: Frame) -> ast.AST | None:
        """The use itself, or the call that leads to it from a frame further out."""
        return frame.call_towards(Site(self.frame, self.node, 0, ()))

    def add(self, step: Step, frame: Frame, time: int) -> bool:
        """Says whether the step is new here. Steps of one statement come in the order of their needs."""
        if self.frames.setdefault(frame.scope, frame) is not frame:
            reason = "this run combines the tensors of two calls of one function"
            raise self.facts.refusal(self.node, reason, "combine the datasets first, with `zip`")
        if step in self._times:
            return False
        self._times[step] = (time, len(self._times))
        return True

    def add_feed(self, feed: Feed, placeholder: Placeholder) -> None:
        is_one = self.placeholders.setdefault(feed, placeholder) is placeholder
        if not is_one or self.facts.is_made_in_finished_loop(placeholder.site, self.frame, self.node):
            reason = "this needs several placeholders that one line makes"
            raise self.facts.refusal(self.node, reason, "make each placeholder on a line of its own")
        self._times.setdefault(feed, (0, placeholder.site.time))

    def add_graph_feed(self, feed: Feed) -> None:
        self._times.setdefault(feed, (0, len(self._times)))

    def replace_takes(self, takes: list[Take], merged: Take, copies: list[Copy], taken: Taken) -> None:
        """The merged take comes in front of all the others, and each of those gives way to its copy."""
        earliest, _ = min(self._times[take] for take in takes)
        self._times[merged] = (earliest, -1)
        self.taken[merged] = taken
        for take, copy in zip(takes, copies, strict=True):
            self._times[copy] = self._times.pop(take)
            del self.taken[take]

    def check_is_exact(self) -> None:
        """Statements are coarser than ops. They must take and risk no more than the ops did."""
        needed = sources_of(self.value)
        possible = set(origins_of(needed))
        certain = {origin for value in self.values for origin in origins_of(certain_sources(value))}
        for taken in self.taken.values():
            holding = taken.holding
            origins = holding.origins if holding else origins_of([taken.source])
            if possible.isdisjoint(origins):
                remedy = "keep each iterator's tensors in variables of their own"
                raise self.facts.refusal(self.node, _NEEDLESS_TAKE, remedy)
            if certain.isdisjoint(origins) and not (holding and self._takes_on_each_way(holding)):
                raise self._uncertain_take()
        if len(self.taken) > sum(isinstance(source, (Pull, Dequeue)) for source in needed):
            remedy = "keep each element's tensors in variables of their own"
            raise self.facts.refusal(self.node, _NEEDLESS_TAKE, remedy)
        if needless := self.use.needless(self.received_risks):
            raise needless_op(self.facts, needless[0])

    def _uncertain_take(self) -> RefusalError:
        calls = (node for _, node in self._all_nodes() if isinstance(node, ast.Call))
        if any(word_of(call.func) in READS_ONLY_THE_SHAPE for call in calls):
            reason = "this run may need only a shape, and TF1 took no element where it knew that shape"
            remedy = "read the tensor's `shape` without a run, or fetch the tensor too"
            return self.facts.refusal(self.node, reason, remedy)
        reason = "whether this takes an element is known only at run time"
        return self.facts.refusal(self.node, reason, ONE_TENSOR)

    def _takes_on_each_way(self, holding: Holding) -> bool:
        """Where each way to a boundary has its own take, none is certain, although one of them happens."""
        if not (holding.is_choice or holding.is_merged):
            return False
        for value in self._all_values():
            alternatives = [sources_of((atom,)) for atom in value if atom not in NONE]
            does_without = {set(origins_of(sources)).isdisjoint(holding.origins) for sources in alternatives}
            if len(does_without) > 1:
                return False
        return True

    def _all_values(self) -> Iterator[Value]:
        """Those of the results and the ops, and of each expression in them."""
        yield from self.values
        yield from (frame.values[node] for frame, node in self._all_nodes() if node in frame.values)

    def _all_nodes(self) -> Iterator[tuple[Frame, ast.AST]]:
        results = [(self.frame, one) for one in self.use.results if isinstance(one, ast.expr)]
        ops = [(self.frames[step.scope], step.node) for step in self.use.steps if isinstance(step, Op)]
        for frame, code in [*results, *ops]:
            yield from ((frame, node) for node in ast.walk(code))


def needless_op(facts: Facts, node: ast.AST) -> RefusalError:
    reason = f"{quoted(node)} may fail or has effects, and would be computed for runs that never asked for it"
    return facts.refusal(node, reason, "move that op to the code that runs it")
