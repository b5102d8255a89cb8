"""`graph()` and `eager()`, for blocks, functions, generators and classes."""

import contextlib
import functools
import inspect
import sys
import types
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from compat_shims import usage
from compat_shims.scopes import state
from compat_shims.scopes.switches import in_graph_scope

_Target = TypeVar("_Target", bound=Callable[..., Any])
_MAY_SUSPEND = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_MARK = "_compat_shims_scope"


def graph() -> "Scope":
    """Return a scope in which ops join the TF1 default graph and TensorFlow acts as 1.15 did.

    Remove it once the code in it needs no session.
    """
    usage.record("graph", sys._getframe(1))
    return Scope(graph_scope=True)


def eager() -> "Scope":
    """Return a scope in which TensorFlow 2 code runs eagerly, even inside `with tf.Session():`.

    Remove it once no TF1 code calls the code in it.
    """
    usage.record("eager", sys._getframe(1))
    return Scope(graph_scope=False)


class Scope:
    """A context manager and decorator. It affects the current thread, and threads started in it."""

    def __init__(self, graph_scope: bool) -> None:
        self._graph_scope = graph_scope
        self._entries: list[state.Entry] = []

    def __enter__(self) -> None:
        may_suspend = bool(sys._getframe(1).f_code.co_flags & _MAY_SUSPEND)
        self._entries.append(state.enter(self._graph_scope, may_suspend))

    def __exit__(self, *_: object) -> None:
        # Several threads may be in one Scope object, so look for an entry of this thread.
        own = (entry for entry in reversed(state.thread.scopes.entries) if entry in self._entries)
        entry = next((entry for entry in own if not entry.closed), self._entries[-1])
        self._entries.remove(entry)
        state.leave(entry)

    def __call__(self, target: _Target) -> _Target:
        """Put a function in the scope, or every method that a class defines."""
        if isinstance(target, type):
            scope_class(target, self._graph_scope)
            return cast(_Target, target)
        if inspect.isasyncgenfunction(target):
            raise TypeError("An async generator cannot be decorated. Put `with` blocks between its yields.")
        return cast(_Target, scope_function(target, self._graph_scope))


def scope_function(
    function: Callable[..., Any], graph_scope: bool, shares_stacks: bool = False
) -> Callable[..., Any]:
    # AutoGraph converts `call` when a dataset maps it, and thereby `function`, so it has to stay plain.
    def call(*args: Any, **kwargs: Any) -> Any:
        with _Call(function, graph_scope) as current:
            current.result = function(*args, **kwargs)
        return current.result

    def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _resumed_in_scope(function(*args, **kwargs), graph_scope, shares_stacks))

    async def wait(*args: Any, **kwargs: Any) -> Any:
        return await _awaited_in_scope(function(*args, **kwargs), graph_scope)

    wrapper: Callable[..., Any] = call
    if inspect.isgeneratorfunction(function):
        wrapper = generate
    elif inspect.iscoroutinefunction(function):
        wrapper = wait
    functools.update_wrapper(wrapper, function)
    _show_parameters(wrapper, function)
    setattr(wrapper, _MARK, graph_scope)
    return wrapper


def _show_parameters(wrapper: Any, function: Callable[..., Any]) -> None:
    """Estimator chooses what to pass by `inspect.getfullargspec`, which does not follow `__wrapped__`."""
    if isinstance(function, types.FunctionType | types.MethodType):
        code = function.__code__
        # Any other function already looks like its wrapper.
        if code.co_argcount or code.co_kwonlyargcount or not code.co_flags & inspect.CO_VARKEYWORDS:
            wrapper.__signature__ = inspect.signature(function, follow_wrapped=False)


def has_scope(function: object) -> bool:
    return hasattr(function, _MARK)


def scope_held_function(holder: object, module: str, qualified_name: str, graph_scope: bool) -> None:
    """Put a function in the scope where its decorator has stored it in an object, as a pytest fixture does.

    A generator there is taken to be a set-up, whose default graph and session are meant for its user.
    """
    # A decorator that returns a function may hang such an object on it.
    holders = vars(holder).values() if type(holder) is types.FunctionType else [holder]
    for attributes in map(_own_attributes, holders):
        for name, value in list(attributes.items()):
            is_function = type(value) is types.FunctionType and not has_scope(value)
            if is_function and (value.__module__, value.__qualname__) == (module, qualified_name):
                attributes[name] = scope_function(value, graph_scope, shares_stacks=True)


def _own_attributes(value: object) -> dict[str, Any]:
    """Return an instance's `__dict__`, without running any code of a lazy proxy."""
    is_plain = type(inspect.getattr_static(value, "__dict__", None)) is types.GetSetDescriptorType
    is_plain &= type(value) is not types.FunctionType
    found = object.__getattribute__(value, "__dict__") if is_plain else {}
    return found if type(found) is dict else {}


def scope_class(cls: type, graph_scope: bool) -> None:
    def scoped(member: Any) -> Any:
        if isinstance(member, types.FunctionType) and not has_scope(member):
            return scope_function(member, graph_scope) if member.__module__ == cls.__module__ else member
        if type(member) in (staticmethod, classmethod):
            return type(member)(scoped(member.__func__))
        if type(member) is property:
            return property(scoped(member.fget), scoped(member.fset), scoped(member.fdel), member.__doc__)
        if isinstance(member, functools.cached_property):
            member.func = scoped(member.func)
        elif isinstance(member, type) and member.__qualname__.startswith(f"{cls.__qualname__}."):
            scope_class(member, graph_scope)
        return member

    for name, member in list(vars(cls).items()):
        scope_held_function(member, cls.__module__, f"{cls.__qualname__}.{name}", graph_scope)
        if (replacement := scoped(member)) is not member:
            type.__setattr__(cls, name, replacement)


class _Call:
    """The scope of one call. Code that the call returns to another scope keeps the callee's."""

    result: Any = None

    def __init__(self, function: Callable[..., Any], graph_scope: bool) -> None:
        self._function, self._graph_scope = function, graph_scope

    def __enter__(self) -> "_Call":
        self._crosses = in_graph_scope() != self._graph_scope
        self._entry = state.enter(self._graph_scope)
        return self

    def __exit__(self, *_: object) -> None:
        state.leave(self._entry)
        if self._crosses:
            self.result = self._keeping_scope(self.result)

    def _keeping_scope(self, value: Any) -> Any:
        if isinstance(value, types.GeneratorType):
            return _resumed_in_scope(value, self._graph_scope)
        if isinstance(value, contextlib._GeneratorContextManager):
            # What such a generator enters is meant for the code in the caller's block.
            value.gen = _resumed_in_scope(value.gen, self._graph_scope, shares_stacks=True)
        elif isinstance(value, types.FunctionType) and not has_scope(value):
            is_nested = "<locals>" in value.__qualname__
            if is_nested and value.__module__ == getattr(self._function, "__module__", None):
                return scope_function(value, self._graph_scope)
        return value


def _resumed_in_scope(inner: Any, graph_scope: bool, shares_stacks: bool = False) -> Generator[Any, Any, Any]:
    """Drive a generator or coroutine, which is in the scope only while it runs."""
    private: state.PrivateScope | None = None
    step, argument = inner.send, None
    while True:
        try:
            # Between TF1 code and its own generators, default graphs and sessions leak as they always did.
            if shares_stacks or (private is None and graph_scope and in_graph_scope()):
                entry = state.enter(graph_scope, may_suspend=True)
                try:
                    item = step(argument)
                finally:
                    state.leave(entry)
            else:
                private = private or state.PrivateScope(graph_scope)
                private.swap()
                try:
                    item = step(argument)
                finally:
                    private.swap()
        except StopIteration as stop:
            return stop.value
        try:
            step, argument = inner.send, (yield item)
        except BaseException as error:
            step, argument = inner.throw, error


@types.coroutine
def _awaited_in_scope(coroutine: Any, graph_scope: bool) -> Generator[Any, Any, Any]:
    return (yield from _resumed_in_scope(coroutine, graph_scope))
