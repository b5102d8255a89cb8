"""Interpret whole modules: their top level first, then each function that nothing called."""

import ast
from collections.abc import Collection, Sequence

from migrate_tfdata.analysis.focus import Focus, Routine, summary_of
from migrate_tfdata.analysis.interpreter import calls, expressions, objects, statements
from migrate_tfdata.analysis.machine import Machine, TooComplexError
from migrate_tfdata.analysis.modules import Module, Modules
from migrate_tfdata.analysis.trace import Frame, Trace
from migrate_tfdata.analysis.values import (
    UNKNOWN,
    Argument,
    Arguments,
    Atom,
    Class,
    Function,
    Instance,
    Value,
)

_SET_UP_METHODS = ("__init__", "setUp")
_LARGEST_MODULE = 2**20


def interpret(modules: Modules, members: Sequence[Module], focus: Focus) -> Trace:
    """Calls into modules that are not `members` count as calls of unknown code."""
    interpreter = _Interpreter(modules, set(members), focus)
    # Scripts go first, so that each module is reached as the program reaches it.
    for module in sorted(
        filter(interpreter.focus.starts_in, members), key=lambda module: bool(modules.importers[module])
    ):
        interpreter.module_frame(module)
    interpreter.call_the_uncalled()
    return interpreter.trace


class _Interpreter(Machine):
    def __init__(self, modules: Modules, members: Collection[Module], focus: Focus) -> None:
        super().__init__(modules, focus)
        self._members = members
        self._module_frames: dict[Module, Frame] = {}

    def evaluate(self, node: ast.expr) -> Value:
        return expressions.evaluate(self, node)

    def execute(self, body: Sequence[ast.stmt]) -> bool:
        return statements.execute(self, body)

    def call(self, node: ast.AST, callee: Value, arguments: Arguments, is_direct: bool = False) -> Value:
        return calls.call(self, node, callee, arguments, is_direct)

    def call_method(
        self, node: ast.AST, receiver: Atom, name: str, arguments: Arguments, is_direct: bool = False
    ) -> Value:
        return self.call(node, objects.get_attribute(self, node, (receiver,), name), arguments, is_direct)

    def module_frame(self, module: Module) -> Frame | None:
        if module in self._members and module not in self._module_frames and self._can_load(module):
            frame = self._module_frames[module] = Frame(module, module.syntax.scopes.module)
            self.trace.frames.append(frame)
            self.trace.modules.append(module)
            outer = (self.loops, self.tracings, self.stays_in, self.is_in_eager_scope)
            self.loops, self.tracings, self.is_in_eager_scope = (), [], False
            self.stays_in = self._limit_for((module, 0))
            mark = self.state.mark()
            with self.inside(frame, frame.scope):
                self.execute(module.syntax.tree.body)
            # A module runs only once, so the other branches need what it defines too.
            self.state.keep_new_keys(mark)
            self.loops, self.tracings, self.stays_in, self.is_in_eager_scope = outer
        return self._module_frames.get(module)

    def _can_load(self, module: Module) -> bool:
        """A huge module is generated. Without TensorFlow in it, its values are simply unknown."""
        if module.summary.size > _LARGEST_MODULE and module.tensorflow_uses:
            raise TooComplexError
        return module.summary.size <= _LARGEST_MODULE

    def call_the_uncalled(self) -> None:
        """Callers go before the functions that they may call, so that those get real arguments."""
        followed: set[ast.AST] = set()
        while waiting := [f for f in self.functions if not f.was_called and f.node not in followed]:
            followed.update(function.node for function in waiting if not self._is_wanted(function))
            for function in sorted((one for one in waiting if one.node not in followed), key=self._order):
                if not function.was_called and function.node not in followed:
                    followed.add(function.node)
                    self.stays_in = self._limit_for(function.routine)
                    self._call_from_outside(function)

    def _is_wanted(self, function: Function) -> bool:
        return self.focus.follows(function.routine)

    def _limit_for(self, routine: Routine) -> Module | None:
        return routine[0] if routine in self.focus.shallow else None

    def _order(self, function: Function) -> tuple[bool, bool, bool]:
        name = function.name
        return (
            not function.escapes and name != "main",
            name not in _SET_UP_METHODS,
            self._is_mentioned(function),
        )

    def _is_mentioned(self, function: Function) -> bool:
        module, names = function.routine[0], {summary_of(function.routine).name, function.name}
        users = (user for user in (module, *self.modules.importers[module]) if user in self._members)
        return any(
            not names.isdisjoint(routine.mentions) for user in users for routine in user.summary.routines
        )

    def _call_from_outside(self, function: Function) -> None:
        cls, arguments = function.closure.receiver, Arguments(spread=UNKNOWN)
        is_method = isinstance(function.closure.scope.node, ast.ClassDef)
        receivers: Sequence[Atom | None] = [None]
        if is_method and isinstance(cls, Class) and "staticmethod" not in function.decorators:
            if not cls.instances:
                cls.instances.append(Instance(cls))
            receivers = [cls] if "classmethod" in function.decorators else cls.instances[:4]
        is_cut_off = not self.focus.has_all_callers and self._is_mentioned(function)
        # Whoever calls it may do so any number of times.
        with self.inside(function.closure, function.closure.scope), self.looping(function.node):
            if is_cut_off and function.closure.module in self.focus.shimmed:
                function.is_cut_short = True
            for receiver in receivers:
                arguments.positional = [Argument((receiver,))] if receiver else []
                calls.call_function(self, None, function, arguments, receiver=receiver)
