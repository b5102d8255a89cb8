"""Put the code that imports `compat_shims.v1` in graph scope, with no other change to it."""

import dis
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

from compat_shims.scopes import state
from compat_shims.scopes.decorators import has_scope, scope_class, scope_function, scope_held_function
from compat_shims.scopes.switches import in_graph_scope

# From Python 3.12, a star import is a CALL_INTRINSIC_1.
_IMPORT_OPCODES = {
    dis.opmap.get(name) for name in ("IMPORT_NAME", "IMPORT_FROM", "IMPORT_STAR", "CALL_INTRINSIC_1")
}
_ADOPTED = "__compat_shims_adopted__"


def adopt_if_importing(frame: types.FrameType) -> None:
    """Enter graph scope for the rest of `frame`, if it is running an import statement."""
    if frame.f_code.co_code[frame.f_lasti] not in _IMPORT_OPCODES:
        return
    if frame.f_code.co_flags & inspect.CO_OPTIMIZED or frame.f_locals is not frame.f_globals:
        _adopt_function(frame)
    else:
        _adopt_module(frame)


def _adopt_function(frame: types.FrameType) -> None:
    if not in_graph_scope():
        _when_frame_ends(frame, lambda: state.leave(entry))
        entry = state.enter(graph_scope=True)


def _adopt_module(frame: types.FrameType) -> None:
    names = frame.f_globals
    if names is getattr(sys.modules.get("__main__"), "__dict__", None):
        # A script or a notebook is the whole life of its thread.
        if not in_graph_scope():
            state.enter(graph_scope=True)
        return
    if _ADOPTED in names:
        return

    def finish() -> None:
        state.leave(entry)
        del names[_ADOPTED]
        _scope_definitions(names)
        _adopt_those_who_borrow_the_shim(names)

    spec = names.get("__spec__")
    if getattr(spec, "_initializing", False):
        _when_import_ends(spec, finish)
    else:
        _when_frame_ends(frame, finish)
    names[_ADOPTED] = True
    entry = state.enter(graph_scope=True)


def _when_import_ends(spec: Any, action: Callable[[], None]) -> None:
    """CPython clears `_initializing` when the module's code has run, whether or not it raised."""
    plain: Any = type(spec)

    def set_attribute(self: Any, name: str, value: Any) -> None:
        plain.__setattr__(self, name, value)
        if name == "_initializing" and not value:
            self.__class__ = plain
            action()

    spec.__class__ = type(plain.__name__, (plain,), {"__setattr__": set_attribute, "__slots__": ()})


def _when_frame_ends(frame: types.FrameType, action: Callable[[], None]) -> None:
    """A profile hook slows every call, so it serves only where no import is under way to be watched."""
    outer = sys.getprofile()
    if outer is not None and not inspect.isroutine(outer):
        raise ImportError(
            "Under a profiler, compat_shims.v1 must be imported at the top level of a module. "
            "Here, use `from compat_shims import graph, tf1` and `with graph():`."
        )

    def watch(current: types.FrameType, event: Any, argument: Any) -> None:
        if outer is not None:
            outer(current, event, argument)
        if current is frame and event == "return":
            sys.setprofile(outer)
            action()

    sys.setprofile(watch)


def _scope_definitions(names: dict[str, Any]) -> None:
    """Make the module's own functions and methods enter graph scope when they are called."""
    module = names.get("__name__", "")
    wrappers: dict[int, Any] = {}
    for name, value in list(names.items()):
        # `isinstance` would wake lazy proxies.
        kind = type(value)
        scope_held_function(value, module, name, graph_scope=True)
        if issubclass(kind, type) and value.__module__ == module:
            scope_class(value, graph_scope=True)
        elif _is_function(kind) and value.__module__ == module and not has_scope(value):
            names[name] = wrapper = wrappers.setdefault(id(value), scope_function(value, graph_scope=True))
            for method in ("cache_clear", "cache_info"):
                if hasattr(value, method):
                    setattr(wrapper, method, getattr(value, method))


def _is_function(kind: type) -> bool:
    """Tell whether this is the type of a function, or of one behind `functools.lru_cache`."""
    return kind is types.FunctionType or (kind.__module__ == "functools" and hasattr(kind, "cache_info"))


def _adopt_those_who_borrow_the_shim(names: dict[str, Any]) -> None:
    """A module that gets its `tf` by `from common import *` or `from common import tf` is TF1 code too."""
    module = sys.modules.get(names.get("__name__", ""))
    if type(module) is not types.ModuleType or vars(module) is not names:
        return
    aliases = {name for name, value in names.items() if value is sys.modules.get("compat_shims.v1")}

    def watched(name: str) -> property:
        def get(_: Any) -> Any:
            frame = sys._getframe(1)
            if frame.f_code.co_code[frame.f_lasti] in _IMPORT_OPCODES:
                offered = aliases.intersection(names.get(name, aliases)) if name == "__all__" else {name}
                used = _names_in(frame.f_code)
                if offered & used and not any(other.partition(".")[0] == "tensorflow" for other in used):
                    adopt_if_importing(frame)
            if name not in names:
                raise AttributeError(f"module {names['__name__']!r} has no attribute {name!r}")
            return names[name]

        return property(get, lambda _, value: names.update({name: value}), lambda _: names.pop(name))

    if aliases:
        module.__class__ = type(
            "module", (types.ModuleType,), {name: watched(name) for name in {*aliases, "__all__"}}
        )


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*inner)
