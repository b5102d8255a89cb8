"""Entering and leaving scopes.

Each thread has two sets of TensorFlow's stacks, one for eager code and one for TF1 code, and a scope swaps
them. Graph scope is therefore the state that `disable_eager_execution` leaves: `reset_default_graph` works
in it, and what TF1 code pushes (an `InteractiveSession`, say) is there again for the next TF1 code.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import tensorflow as tf

from compat_shims.internals import Stacks
from compat_shims.scopes.switches import in_graph_scope, set_graph_scope


@dataclass(eq=False)
class Entry:
    """One entry into a scope, with what is needed to undo it."""

    was_in_graph_scope: bool
    # A block in a generator may stay open while the generator's caller enters and leaves other scopes.
    may_suspend: bool
    swapped_to_graph: bool | None = None
    outer_stacks: Stacks | None = None
    closed: bool = False


@dataclass
class _Scopes:
    entries: list[Entry] = field(default_factory=list)
    # The stacks of TF1 code while eager code runs, and the other way round.
    parked_graph_side: Stacks | None = None
    parked_eager_side: Stacks | None = None


class _Thread(threading.local):
    def __init__(self) -> None:
        self.scopes = _Scopes()


thread = _Thread()
_graph_scope_is_eager = False
# Each is called after a thread has swapped its stacks.
swap_listeners: list[Callable[[], None]] = []


def enter(graph_scope: bool, may_suspend: bool = False) -> Entry:
    """Enter a graph scope or an eager one.

    A function that is being traced stays the default graph, and so does a graph that the caller of a graph
    scope has entered. Only the behaviour of shapes, equality and so on changes then.
    """
    scopes = thread.scopes
    entry = Entry(in_graph_scope(), may_suspend)
    is_eager = tf.executing_eagerly()
    if graph_scope and is_eager and not in_graph_scope():
        entry.swapped_to_graph, entry.outer_stacks = True, scopes.parked_eager_side
        scopes.parked_eager_side = Stacks.current()
        (scopes.parked_graph_side or Stacks.empty(_graph_scope_is_eager)).activate()
    elif not graph_scope and (in_graph_scope() if is_eager else not tf.inside_function()):
        entry.swapped_to_graph, entry.outer_stacks = False, scopes.parked_graph_side
        scopes.parked_graph_side = Stacks.current()
        base_graph = scopes.parked_eager_side.base_graph if scopes.parked_eager_side else None
        Stacks.empty(True, base_graph).activate()
    set_graph_scope(graph_scope)
    scopes.entries.append(entry)
    _announce(entry)
    return entry


def leave(entry: Entry) -> None:
    """Leave a scope, even if the blocks of suspended generators make that happen out of order."""
    entries = thread.scopes.entries
    entry.closed = True
    if not entry.may_suspend and entries and entries[-1] is not entry and entry in entries:
        for abandoned in entries[entries.index(entry) :]:
            abandoned.closed = True
    while entries and entries[-1].closed:
        _undo(entries.pop())


def _undo(entry: Entry) -> None:
    scopes = thread.scopes
    set_graph_scope(entry.was_in_graph_scope)
    if entry.swapped_to_graph:
        assert scopes.parked_eager_side is not None
        scopes.parked_graph_side = Stacks.current()
        scopes.parked_eager_side.activate()
        scopes.parked_eager_side = entry.outer_stacks
    elif entry.swapped_to_graph is not None:
        assert scopes.parked_graph_side is not None
        eager_side = scopes.parked_eager_side or Stacks.empty(True)
        scopes.parked_eager_side = eager_side._replace(base_graph=Stacks.current().base_graph)
        scopes.parked_graph_side.activate()
        scopes.parked_graph_side = entry.outer_stacks
    _announce(entry)


def session_stacks() -> list[list[Any]]:
    """Return the default sessions of the current scope, and those of the eager code round it."""
    return [stacks.sessions for stacks in (Stacks.current(), thread.scopes.parked_eager_side) if stacks]


def _announce(entry: Entry) -> None:
    if entry.swapped_to_graph is not None:
        for listener in swap_listeners:
            listener()


@contextlib.contextmanager
def outside_any_graph() -> Iterator[None]:
    """Run eager TF2 code, even while a function is being traced."""
    stacks, was_in_graph_scope = Stacks.current(), in_graph_scope()
    Stacks.empty(is_eager=True).activate()
    set_graph_scope(False)
    try:
        yield
    finally:
        set_graph_scope(was_in_graph_scope)
        stacks.activate()


@contextlib.contextmanager
def graph_scope_in_place() -> Iterator[None]:
    """Enter graph scope, but stay eager if the thread is."""
    was_in_graph_scope = in_graph_scope()
    set_graph_scope(True)
    try:
        yield
    finally:
        set_graph_scope(was_in_graph_scope)


def make_graph_scope_eager(is_eager: bool) -> None:
    """Turn eager execution on or off for TF1 code: in this thread, and in threads that run none yet."""
    global _graph_scope_is_eager
    _graph_scope_is_eager = is_eager
    entry = enter(graph_scope=True)
    stacks = Stacks.current()
    if stacks.is_eager != is_eager and not stacks.graphs:
        Stacks.empty(is_eager, stacks.base_graph).activate()
    leave(entry)


class PrivateScope:
    """The scope of a generator. It has stacks of its own, so any thread can resume it and nothing leaks."""

    def __init__(self, graph_scope: bool) -> None:
        entry = enter(graph_scope)
        if graph_scope:
            # The base graph is made on first use, and the generator must share it.
            tf.compat.v1.get_default_graph()
        scopes = thread.scopes
        own = _Scopes([], _copied(scopes.parked_graph_side), _copied(scopes.parked_eager_side))
        self._other = graph_scope, own, Stacks.current().copy()
        leave(entry)

    def swap(self) -> None:
        """Resume the scope, or suspend it again."""
        current = in_graph_scope(), thread.scopes, Stacks.current()
        graph_scope, thread.scopes, stacks = self._other
        set_graph_scope(graph_scope)
        stacks.activate()
        self._other = current


def _copied(stacks: Stacks | None) -> Stacks | None:
    return stacks.copy() if stacks else None
