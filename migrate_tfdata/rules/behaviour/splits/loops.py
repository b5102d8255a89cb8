"""Whether the runs that read a shuffled stream set some of its elements apart."""

import ast
import math
from itertools import combinations
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Frame, Loop, Run, Site, Trace
from migrate_tfdata.analysis.values import GraphState, sources_of
from migrate_tfdata.rules.behaviour.splits.counts import called_name, trips
from migrate_tfdata.rules.behaviour.splits.uses import Use, uses_of


class Stream(NamedTuple):
    """One pass over shuffled elements."""

    start: Site
    readers: list[Run]
    is_one_epoch: bool
    epoch_length: float | None
    """In runs."""
    has_only_data: bool = False
    """Its readers are known to fetch no model."""


def is_split(trace: Trace, stream: Stream) -> bool:
    readers = [_Reader(trace, stream, run) for run in sorted(stream.readers, key=lambda run: run.site.time)]
    pairs = [(first, second) for first, second in combinations(readers, 2) if first.leaves_some_for(second)]
    if stream.is_one_epoch:
        return any(not first.is_like(second) for first, second in pairs) or any(
            reader.divides() or reader.keeps_a_sample() for reader in readers
        )
    # Every element comes round again, so only those that are put aside stand out.
    followed = [first for first, _ in pairs]
    return any(
        Use.KEPT in reader.uses and reader.keeps_a_sample() and (stream.epoch_length or reader in followed)
        for reader in readers
    )


class _Reader:
    def __init__(self, trace: Trace, stream: Stream, run: Run) -> None:
        self.stream, self.run = stream, run
        self.loops = [loop for loop in run.site.loops if loop not in stream.start.loops and _is_loop(loop)]
        in_same_loop = (other for other in trace.runs if self.loops and self.loops[-1] in other.site.loops)
        self.feeds_a_model = not stream.has_only_data and (
            any(map(_runs_a_model, [run, *in_same_loop]))
            or any(self.loops[-1] in call.loops for call in trace.model_calls if self.loops)
        )
        self.uses = set() if self.feeds_a_model else uses_of(run.site.frame, run.site.node)
        counts = [trips(loop) for loop in self.loops]
        self.count = None if None in counts else math.prod(filter(None, counts))

    def is_partial(self) -> bool | None:
        """Whether it takes less than an epoch. None if the source does not say."""
        length = self.stream.epoch_length
        if self.count is not None and length is not None:
            return self.count < math.floor(length)
        return False if any(map(_runs_to_the_end, self.loops)) else None

    def keeps_a_sample(self) -> bool:
        return bool(self.uses) and self.count is not None and self.is_partial() is not False

    def divides(self) -> bool:
        """Its elements are dealt out by their places, or an outer loop gives each part its share."""
        is_in_shares = len(self.loops) > 1 and Use.KEPT in self.uses and self.is_partial() is not False
        return is_in_shares or Use.DIVIDED in self.uses

    def leaves_some_for(self, later: "_Reader") -> bool:
        return (
            self.is_partial() is not False
            and set(self.loops).isdisjoint(later.loops)
            and _comes_before(self.run.site, later.run.site)
        )

    def is_like(self, other: "_Reader") -> bool:
        """It makes no difference which of the two gets an element."""
        if self.feeds_a_model or other.feeds_a_model:
            is_same_step = self.run.fetches.value == other.run.fetches.value and _text(self.run) == _text(
                other.run
            )
            return is_same_step and self.feeds_a_model == other.feeds_a_model and _runs_a_model(self.run)
        return not self.uses and not other.uses


def _text(run: Run) -> str:
    return ast.unparse(run.fetches.node) if run.fetches.node else ""


def _runs_a_model(run: Run) -> bool:
    return any(type(source) is GraphState for source in sources_of(run.fetches.value))


def _is_loop(loop: Loop) -> bool:
    """The analysis also counts a function that nothing calls as a loop."""
    return not isinstance(loop[1], ast.FunctionDef)


def _runs_to_the_end(loop: Loop) -> bool:
    frame, node = loop
    if isinstance(node, ast.While):
        is_endless = not isinstance(node.test, ast.Compare)
    else:
        is_endless = isinstance(node, ast.For) and called_name(node.iter) == "count"
    if is_endless:
        return not _has_counted_break(node)
    around = [*frame.module.syntax.ancestors(node), *ast.walk(node)]
    handlers = (handler for part in around if isinstance(part, ast.Try) for handler in part.handlers)
    is_caught = any(handler.type and "OutOfRange" in ast.unparse(handler.type) for handler in handlers)
    return is_caught and not isinstance(node, (ast.ListComp, ast.SetComp))


def _has_counted_break(loop: ast.AST) -> bool:
    return any(
        isinstance(node, ast.If)
        and isinstance(node.test, ast.Compare)
        and isinstance(node.body[-1], ast.Break)
        for node in ast.walk(loop)
    )


def _comes_before(first: Site, second: Site) -> bool:
    """Whether one run of the program can reach both, as far as their callers show."""
    shared = next((frame for frame in first.frame.callers() if frame in second.frame.callers()), None)
    return shared is not None and not _are_alternatives(shared, first, second)


def _are_alternatives(frame: Frame, first: Site, second: Site) -> bool:
    one, other = frame.call_towards(first), frame.call_towards(second)
    if one is None or other is None:
        return False
    return any(
        isinstance(choice, ast.If)
        and any(contains(statement, one) for statement in choice.body)
        and any(contains(statement, other) for statement in choice.orelse)
        for choice in frame.module.syntax.ancestors(one)
    )
