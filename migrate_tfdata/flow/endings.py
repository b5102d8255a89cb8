"""Where the error that ends the data can go."""

import ast
from collections.abc import Iterable, Iterator

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Frame, Run
from migrate_tfdata.analysis.values import (
    External,
    Handle,
    Initializer,
    Plumbing,
    Session,
    Tensor,
    atoms,
    is_take,
    leaves,
    sources_of,
)
from migrate_tfdata.flow.facts import Facts, name_of, own_nodes, word_of
from migrate_tfdata.flow.reading import Readers, origins_read_by
from migrate_tfdata.flow.selection import origin_of
from migrate_tfdata.symbols.curated import names

END = "OutOfRangeError"
_CATCH_THE_END_TOO = names("BaseException Exception OpError")
_HARMLESS_MANAGERS = names("GFile Open device name_scope open variable_scope")


def way_up(run: Run) -> Iterator[tuple[Frame, ast.AST, list[ast.AST]]]:
    """Each frame from the run outwards, with the node that it is at and what stands round that."""
    for frame in run.site.frame.callers():
        node = frame.call_towards(run.site) or frame.scope.node
        around = frame.module.syntax.ancestors(node)
        yield frame, node, [outer for outer in around if contains(frame.scope.node, outer)]


def may_run_later(frame: Frame, around: list[ast.AST]) -> bool:
    """Whether the code may run when no call of it is in sight."""
    is_called_back = frame.caller is not None and not frame.is_direct
    is_in_expression = any(isinstance(node, (ast.Lambda, ast.GeneratorExp)) for node in around)
    is_iterated = frame.scope.is_generator or name_of(frame.scope) == "__next__"
    return is_iterated or is_called_back or is_in_expression


def end_may_be_caught(run: Run) -> bool:
    for frame, _, around in way_up(run):
        has_handler = any(isinstance(outer, ast.Try) and outer.handlers for outer in around)
        if has_handler or may_end_out_of_sight(frame, around):
            return True
    return False


def may_end_out_of_sight(frame: Frame, around: list[ast.AST]) -> bool:
    """Whether something other than a handler in this function may catch the end."""
    is_library = frame.function and not frame.caller and name_of(frame.scope) != "main"
    managers = (item.context_expr for outer in around if isinstance(outer, ast.With) for item in outer.items)
    if is_library or may_run_later(frame, around):
        return True
    return any(_may_swallow(frame, manager) for manager in managers)


def _may_swallow(frame: Frame, manager: ast.expr) -> bool:
    value = frame.values.get(manager, ())
    if sessions := atoms(value, Session):
        return any(swallows_the_end(session) for session in sessions)
    called = word_of(manager.func) if isinstance(manager, ast.Call) else ""
    return not atoms(value, Plumbing) and called not in _HARMLESS_MANAGERS


def caught_by(facts: Facts, kind: ast.expr | None) -> set[str]:
    """The names of the classes that a handler catches. An empty name is one that is not known."""
    if kind is None:
        return {"BaseException"}
    found = leaves(facts.value(kind))
    return {one.dotted.rpartition(".")[2] if isinstance(one, External) else "" for one in found} or {""}


def end_handler(facts: Facts, block: ast.AST) -> ast.ExceptHandler | None:
    """The first clause of a `try` that may catch the end."""
    if not isinstance(block, ast.Try):
        return None
    for handler in block.handlers:
        if caught_by(facts, handler.type) & {END, "", *_CATCH_THE_END_TOO}:
            return handler
    return None


def stops_the_end(facts: Facts, block: ast.AST, node: ast.AST) -> bool:
    """Whether an end of the data that `node` meets goes no further than this block."""
    is_guarded = isinstance(block, ast.Try) and any(contains(one, node) for one in block.body)
    handler = end_handler(facts, block) if is_guarded else None
    if handler is None or "" in caught_by(facts, handler.type):
        return False
    raises = (inner for inner in ast.walk(handler) if isinstance(inner, ast.Raise))
    return all("StopIteration" in ast.unparse(one) for one in raises)


def swallows_the_end(session: Session) -> bool:
    return "Monitored" in session.kind


class Endings:
    """Which code may meet the end of some data, and which code starts a pass."""

    def __init__(self, facts: Facts, readers: Readers) -> None:
        self.facts, self.readers = facts, readers
        self._ending: set[ast.AST] = set()
        self._starting: dict[ast.AST, set[object]] = {}
        self._is_anywhere = False
        """The end may come out of code whose calls are not in sight, such as a generator."""
        for run in facts.trace.runs:
            self._add(run)
        for frame in facts.trace.frames:
            for node, value in frame.escapes.items():
                if atoms(leaves(value), Session):
                    # Unknown code may run anything in this session.
                    self._ending.add(node)
                    self._ending.update(outer.call for outer in frame.callers() if outer.call)

    def _add(self, run: Run) -> None:
        gets_out = may_take(run) and not self._is_endless(run)
        for frame, node, around in way_up(run):
            self._starting.setdefault(node, set()).update(run.starts)
            if gets_out:
                self._ending.add(node)
                gets_out = not any(stops_the_end(self.facts, outer, node) for outer in around)
            self._is_anywhere |= gets_out and may_run_later(frame, around)

    def _is_endless(self, run: Run) -> bool:
        takes = [source for source in sources_of(run.fetches.value) if is_take(source)]
        origins = origins_read_by(run)
        if not origins or not all(map(origin_of, takes)):
            return False
        return all(self.readers.is_endless(run, origin) for origin in origins)

    def may_meet_the_end(self, statements: Iterable[ast.AST], other_than: ast.AST | None = None) -> bool:
        """Whether the error that ends some data may come out of these statements."""
        for statement in statements:
            for node in own_nodes([statement]):
                if node is not other_than and self._may_raise_the_end(node):
                    around = (one for one in self.facts.ancestors(node) if contains(statement, one))
                    if not any(stops_the_end(self.facts, one, node) for one in around):
                        return True
        return False

    def _may_raise_the_end(self, node: ast.AST) -> bool:
        if node in self._ending:
            return True
        if isinstance(node, ast.Raise):
            return node.exc is None or END in ast.unparse(node)
        return self._is_anywhere and isinstance(node, (ast.Call, ast.For, ast.comprehension))

    def started_in(self, statements: Iterable[ast.AST]) -> set[object]:
        return {iterator for node in own_nodes(statements) for iterator in self._starting.get(node, ())}


def is_followed(run: Run) -> bool:
    """Whether all that it fetches is known."""
    return all(isinstance(one, (Tensor, Initializer, Plumbing, Handle)) for one in leaves(run.fetches.value))


def may_take(run: Run) -> bool:
    return not is_followed(run) or any(map(is_take, sources_of(run.fetches.value)))
