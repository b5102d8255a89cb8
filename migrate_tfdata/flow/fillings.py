"""What a program puts into a queue by hand. That can become the queue's dataset, in the queue's place.

    queue = tf.FIFOQueue(9, [tf.string])            dataset = tf.data.Dataset.from_tensor_slices(names)
    for name in names:
        sess.run(queue.enqueue([name]))
    sess.run(queue.close())

The items then have to be known where the queue is made.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.unseen_changes import lent_to_libraries
from migrate_tfdata.analysis.scopes import contains, position
from migrate_tfdata.analysis.tensorflow.filled_queues import Fill, component_types
from migrate_tfdata.analysis.trace import ANY_ATTRIBUTE, Frame, Run, Site
from migrate_tfdata.analysis.values import (
    Container,
    Dequeue,
    Opaque,
    Queue,
    Session,
    atoms,
    join,
    leaves,
    only,
    sources_of,
)
from migrate_tfdata.flow.endings import END, caught_by, may_run_later, way_up
from migrate_tfdata.flow.facts import Facts, own_nodes, quoted, word_of
from migrate_tfdata.flow.reading import queue_chain
from migrate_tfdata.flow.selection import placeholder_in
from migrate_tfdata.rules.queues.filled import Filling

FILL_IT_PLAINLY = "list the items before the queue is made, and enqueue that list in one run"
_GIVE_LISTS = ("Glob", "arange", "array", "glob", "list", "listdir", "range", "sorted", "split", "xrange")
_LISTS = (ast.List, ast.ListComp, ast.Tuple)
_JUMPS = (ast.Break, ast.Continue, ast.Return)


class Fillings:
    """Those of one queue."""

    def __init__(self, facts: Facts, queue: Queue) -> None:
        self.facts, self.queue = facts, queue
        self.runs: list[tuple[Run, Fill]] = []
        """Those that fill or close it, in order."""
        for run in sorted(facts.trace.runs, key=lambda run: run.site.time):
            self.runs += [(run, op) for op in atoms(leaves(run.fetches.value), Fill) if queue in op.of]

    def in_order(self) -> list[Filling]:
        facts = self.facts
        filling = [(run, op) for run, op in self.runs if op.method != "close"]
        users = (*(run for run, _ in self.runs), *filter(self._takes_from_it, facts.trace.runs))
        session = only(join(*(run.sessions for run in users)), Session)
        if not filling or session is None:
            reason = "this queue is not seen to be filled and read in one session"
            raise facts.refusal(self.queue.site.node, reason, FILL_IT_PLAINLY)
        for run, op in self.runs:
            if len(op.of) > 1 or not _fetches_one_fill(run):
                reason = "what this run does to the queue, or in which order, is known only at run time"
                raise facts.refusal(run.site.node, reason, "run each op of the queue by itself")
            is_early = run.site.time < filling[-1][0].site.time
            if op.method == "close" and (is_early or self._own_loops(run, session)):
                raise facts.refusal(run.site.node, "the queue may be filled after this", "close it last")
        found = [self._filling(run, op, session) for run, op in filling]
        loops = [loop for one in found for loop in one.loops]
        if len(set(loops)) < len(loops):
            raise facts.refusal(loops[0], "this loop fills the queue in several places", FILL_IT_PLAINLY)
        return found

    def _takes_from_it(self, run: Run) -> bool:
        return any(self.queue in queue_chain(one) for one in atoms(sources_of(run.fetches.value), Dequeue))

    def _filling(self, run: Run, op: Fill, session: Session) -> Filling:
        loops = self._own_loops(run, session)
        plain = tuple(one for one in loops if isinstance(one, ast.For) and self._can_be_listed(one, run))
        is_made_earlier = any(one not in (*run.site.loops, *self.queue.site.loops) for one in op.site.loops)
        if len(plain) < len(loops) or is_made_earlier or not self._always_runs(run, plain, session):
            reason = "how often this fills the queue is known only at run time"
            raise self.facts.refusal(run.site.node, reason, FILL_IT_PLAINLY)
        written = self._components(op)
        items = tuple(self._given(run, op, node) for node in written)
        places = [(op.site.frame if item in written else run.site.frame, item) for item in items]
        for frame, code in (*places, *((run.site.frame, loop.iter) for loop in plain)):
            if not self._is_known_at_the_queue(frame, code, plain, run):
                reason = f"{quoted(code)} may not have its value yet where the queue is made"
                raise self.facts.refusal(code, reason, FILL_IT_PLAINLY)
        is_listed = bool(plain) and _is_list(self.facts, plain[0].iter)
        return Filling(items, plain, op.method == "enqueue_many", list(items) != written, is_listed)

    # How often a run happens.

    def _own_loops(self, run: Run, session: Session) -> list[ast.AST]:
        """A new session, like a new queue, starts empty."""
        shared = (*session.site.loops, *self.queue.site.loops)
        return [loop[1] for loop in run.site.loops if loop not in shared]

    def _can_be_listed(self, loop: ast.For, run: Run) -> bool:
        """Whether a comprehension can go through the loop's items, even if the loop stays and does so too."""
        facts = self.facts
        has_jump = any(isinstance(node, _JUMPS) for node in own_nodes(loop.body))
        if has_jump or loop not in facts.ancestors(run.site.node):
            return False
        readers = facts.readers_of(loop.target)
        only_fills = len(loop.body) == 1 and isinstance(loop.body[0], ast.Expr) and not loop.orelse
        is_in_body = contains(loop.body[0], run.site.node)
        goes = only_fills and is_in_body and all(facts.is_inside(read, loop) for read in readers)
        return _is_list(facts, loop.iter) or (goes and not self._may_be_used_up(loop, run))

    def _may_be_used_up(self, loop: ast.For, run: Run) -> bool:
        """Whether other code takes from what may be an iterator, between the queue and the loop."""
        facts = self.facts
        names = (part for part in ast.walk(loop.iter) if isinstance(part, (ast.Name, ast.Attribute)))
        definitions = (found.site.node for name in names for found in facts.reaching(name))
        reads = (read for definition in definitions for read in facts.readers[definition])
        others = (read for read in reads if not facts.is_inside(read, loop))
        times = (facts.site(frame, read).time for read in others for frame in facts.frames_of(read))
        return any(self.queue.site.time < time < run.site.time for time in times)

    def _always_runs(self, run: Run, loops: tuple[ast.For, ...], session: Session) -> bool:
        """Whether nothing can skip it, once the queue and the session are there."""
        for frame, node, around in way_up(run):
            made_at = list(filter(None, map(frame.call_towards, (self.queue.site, session.site))))
            if node in made_at:
                break
            if not self.facts.is_unconditional(node) or _may_return_between(frame, made_at, node):
                return False
            if not made_at and may_run_later(frame, around):
                return False
            own = (one for one in around if not any(contains(one, made) for made in made_at))
            blocks = (one for one in own if isinstance(one, ast.stmt) and one is not frame.scope.node)
            if not all(block in loops or self._always_reaches(block, node) for block in blocks):
                return False
            if len(made_at) == 2:
                break
        return True

    def _always_reaches(self, block: ast.stmt, node: ast.AST) -> bool:
        if isinstance(block, ast.Try):
            only_ends = all(caught_by(self.facts, handler.type) == {END} for handler in block.handlers)
            return only_ends and any(contains(statement, node) for statement in block.body)
        return isinstance(block, (ast.Assign, ast.Expr, ast.Return, ast.With))

    # What it enqueues.

    def _components(self, op: Fill) -> list[ast.expr]:
        """A list or a tuple holds one tensor for each component, and anything else is the only one."""
        node, count = op.items.node if op.items else None, len(component_types(self.queue))
        if isinstance(node, (ast.List, ast.Tuple)):
            if len(node.elts) == count and not any(isinstance(one, ast.Starred) for one in node.elts):
                return node.elts
        elif node and count == 1 and not atoms(self.facts.value(node), Container):
            return [node]
        reason = "the tensors that this enqueues cannot be told apart"
        raise self.facts.refusal(op.site.node, reason, "write them out in a list, one for each dtype")

    def _given(self, run: Run, op: Fill, node: ast.expr) -> ast.expr:
        """The expression itself, or for a placeholder the one that the run feeds it."""
        placeholder = placeholder_in(op.site.frame.values[node])
        feed = run.feed.node if run.feed else None
        if placeholder and isinstance(feed, ast.Dict):
            for key, value in zip(feed.keys, feed.values, strict=True):
                if key and placeholder_in(run.site.frame.values[key]) is placeholder:
                    return value
        if not sources_of(self.facts.value(node)):
            return node
        reason = f"what this feeds {quoted(node)} cannot be followed"
        raise self.facts.refusal(run.site.node, reason, "enqueue the values themselves")

    def _is_known_at_the_queue(
        self, frame: Frame, code: ast.expr, loops: tuple[ast.For, ...], run: Run
    ) -> bool:
        """Whether some code would give the same value where the queue is made."""
        made, parts = self.queue.site, list(ast.walk(code))
        own = {*parts, *(node for loop in loops for node in ast.walk(loop.target))}
        if not self._is_in_reach(frame, parts, own) or not frame.effects.isdisjoint(parts):
            return False
        may_read_files = any(isinstance(part, ast.Call) for part in parts)
        write_times = (write.time for write, _ in self.facts.trace.file_writes)
        if may_read_files and any(made.time < time < run.site.time for time in write_times):
            return False
        return not any(self._changes_after(made, *read, own) for read in _reads(frame, parts))

    def _is_in_reach(self, frame: Frame, parts: list[ast.AST], own: set[ast.AST]) -> bool:
        """Code of another function may name only globals, and the variables that it brings along."""
        home = self.queue.site.frame
        if frame is home:
            return True
        names = [part for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)]
        for name in names:
            is_own = name in frame.reaching and all(found.site.node in own for found in frame.reaching[name])
            if not is_own and not _is_global(name.id, frame, home):
                return False
        return frame.module is home.module

    def _changes_after(self, made: Site, frame: Frame, read: ast.AST, own: set[ast.AST]) -> bool:
        trace, value = self.facts.trace, frame.values.get(read, ())
        sites = (found.site for found in frame.reaching.get(read, ()) if found.site.node not in own)
        objects: list[Opaque | Container] = [*atoms(leaves(value), Opaque), *atoms(value, Container)]
        names = (read.attr, ANY_ATTRIBUTE) if isinstance(read, ast.Attribute) else ()
        stores = (time for name in names for _, time in trace.attribute_stores.get(name, ()))
        times = (*(site.time for site in sites), *(one.changed_at for one in objects), *stores)
        return any(time > made.time for time in times) or not lent_to_libraries(trace).isdisjoint(objects)


def _fetches_one_fill(run: Run) -> bool:
    """Alone, or in a list that is written out. The ops of one run have no order."""
    node, values = run.fetches.node, run.site.frame.values
    parts = [run.fetches.value]
    if isinstance(node, (ast.List, ast.Tuple)):
        parts = [values.get(item, ()) for item in node.elts]
    filling = [value for value in parts if atoms(leaves(value), Fill)]
    return len(filling) == 1 and only(filling[0], Fill) is not None


def _may_return_between(frame: Frame, earlier: list[ast.AST], node: ast.AST) -> bool:
    begin = max(map(position, earlier), default=(0, 0))
    returns = (one for one in own_nodes(frame.body) if isinstance(one, ast.Return))
    return any(begin < position(one) < position(node) and not contains(one, node) for one in returns)


def _is_list(facts: Facts, node: ast.expr) -> bool:
    """Whether it can be gone through twice. The analysis does not tell lists from iterators."""
    holders = [facts.parent(found.site.node) for found in facts.reaching(node)]
    values = [one.value if isinstance(one, ast.Assign) else None for one in holders] or [node]
    return all(
        word_of(one.func) in _GIVE_LISTS if isinstance(one, ast.Call) else isinstance(one, _LISTS)
        for one in values
    )


def _is_global(name: str, *frames: Frame) -> bool:
    owners = (frame.scope.owner(name) for frame in frames)
    return all(owner is None or owner.parent is None for owner in owners)


def _reads(frame: Frame, parts: list[ast.AST]) -> Iterator[tuple[Frame, ast.AST]]:
    """The names and attributes among these, and those that the functions which they call capture."""
    for part in parts:
        if isinstance(part, (ast.Name, ast.Attribute)):
            yield frame, part
        yield from frame.captured_by_callees(part)
