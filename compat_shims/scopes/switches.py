"""Make TensorFlow's process-wide behaviour flags depend on the scope of the thread that reads them."""

import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

from compat_shims import internals


class _Thread(threading.local):
    in_graph_scope = False


_thread = _Thread()
_threads_in_graph_scope = 0
_lock = threading.RLock()


class Switch:
    """Stands in for a flag that TensorFlow only ever tests for truth."""

    def __init__(self, owner: Any, name: str) -> None:
        self._owner, self._name = owner, name
        self._outside: bool | None = True
        self.inside = False

    def __bool__(self) -> bool:
        # None leaves the choice to `tf2.enabled()`.
        return self.inside if _thread.in_graph_scope else self._outside is not False

    def plug_in(self) -> None:
        if (value := getattr(self._owner, self._name)) is not self:
            self._outside = value
            setattr(self._owner, self._name, self)

    def unplug(self) -> None:
        # Writing to a class again and again would cost more than the switch does: it empties Python's caches.
        if isinstance(self._owner, ModuleType) and getattr(self._owner, self._name) is self:
            setattr(self._owner, self._name, self._outside)


SWITCHES = {behaviour: Switch(*flag) for behaviour, flag in internals.FLAGS.items()}
# TF1 code is deprecated by its nature, so a warning for each name that it uses tells nothing.
_ALL_SWITCHES = [*SWITCHES.values(), Switch(*internals.DEPRECATION_WARNINGS_FLAG)]


def install() -> None:
    internals.deny_tf2_when(in_graph_scope)


def in_graph_scope() -> bool:
    return _thread.in_graph_scope


def set_graph_scope(value: bool) -> None:
    """Choose this thread's behaviour. While no thread is in graph scope, the flags are plain values."""
    global _threads_in_graph_scope
    if value == _thread.in_graph_scope:
        return
    with _lock:
        _thread.in_graph_scope = value
        _threads_in_graph_scope += 1 if value else -1
        for switch in _ALL_SWITCHES:
            if value:
                switch.plug_in()
            elif not _threads_in_graph_scope:
                switch.unplug()


def call_eagerly(function: Callable[[], Any]) -> Any:
    """Call a function that only runs ops as eager TF2 code. This is much quicker than entering a scope."""
    mode = internals.mode_of_thread()
    before = mode.is_eager, _thread.in_graph_scope
    mode.is_eager, _thread.in_graph_scope = True, False
    try:
        return function()
    finally:
        mode.is_eager, _thread.in_graph_scope = before
