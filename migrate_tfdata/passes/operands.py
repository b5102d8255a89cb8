"""The Python values that ops read. A graph took them when it was built, so later code must see the same."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from migrate_tfdata.analysis.hazards.unseen_changes import is_rebound_out_of_sight, lent_to_libraries
from migrate_tfdata.analysis.reads import reads_through
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.analysis.trace import ANY_ATTRIBUTE, Frame, Site, Variable
from migrate_tfdata.analysis.values import (
    Atom,
    Container,
    Opaque,
    atoms,
    leaves,
)
from migrate_tfdata.flow.graph import Op, Use
from migrate_tfdata.flow.selection import Selection

_FOREVER = 1 << 62


@dataclass
class _Wait:
    """Code that was evaluated at `origin` is now evaluated at `target`."""

    origin: Site
    target: Site

    def covers(self, time: int, loops: tuple[object, ...] | None = None) -> bool:
        """Whether something that happened at this time, in these loops, may fall between the two."""
        later_loops = (loop for loop in self.target.loops if loop not in self.origin.loops)
        comes_round = any(loops is None or loop in loops for loop in later_loops)
        return time > self.origin.time and (time < self.target.time or comes_round)


class Operands:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.facts = selection, selection.facts

    @cached_property
    def _lent(self) -> set[Atom]:
        return lent_to_libraries(self.facts.trace)

    def plain_parts(self, code: ast.AST, user: Op | Use | None = None) -> Iterator[ast.AST]:
        """The nodes of some code, without the wires and the plumbing of the op or the use that holds it."""
        if user and (code in user.inputs or code in user.omitted):
            return
        if isinstance(user, Op) and code in user.targets:
            return
        yield code
        for child in ast.iter_child_nodes(code):
            yield from self.plain_parts(child, user)

    def can_wait(self, code: ast.AST, until: ast.AST | None, user: Op | Use | None = None) -> bool:
        """Whether evaluating the code at a later node, or at any later time, comes to the same."""
        if self.facts.needs_static_shapes(code):
            return False
        return self.is_stable(code, until, user) and not self.has_effects(code, user)

    def has_effects(self, code: ast.AST, user: Op | Use | None = None) -> bool:
        calls = (part for part in self.plain_parts(code, user) if isinstance(part, ast.Call))
        return any(call in self.facts.effects and not self._only_changes_tensors(call) for call in calls)

    def _only_changes_tensors(self, call: ast.Call) -> bool:
        return self.selection.is_lazy(self.facts.defined_value(call))

    def is_stable(self, code: ast.AST, until: ast.AST | None, user: Op | Use | None = None) -> bool:
        """Whether all that the code reads keeps its value until a node is reached, or for ever."""
        parts = list(self.plain_parts(code, user))
        for frame in self.facts.frames[self.facts.scope(code)]:
            for wait in self._waits(frame, code, until):
                reads = (read for part in parts for read in reads_through(frame, part, set()))
                if any(self._may_change(wait, *read) for read in reads):
                    return False
        return True

    def _waits(self, frame: Frame, code: ast.AST, until: ast.AST | None) -> Iterator[_Wait]:
        origin = self.facts.site(frame, code)
        own = (frame.definitions[part].site.time for part in ast.walk(code) if part in frame.definitions)
        origin = origin._replace(time=max(own, default=origin.time))
        if until is None:
            yield _Wait(origin, origin._replace(time=_FOREVER))
            return
        users = self.facts.frames[self.facts.scope(until)]
        related = [user for user in users if frame in user.callers() or frame in user.closures()]
        for user in related or users:
            target = self.facts.site(user, until)
            is_lazy = target.is_deferred or any(one.scope.is_generator for one in user.callers())
            is_unordered = not related and list(user.callers())[-1].function
            yield _Wait(origin, target._replace(time=_FOREVER) if is_lazy or is_unordered else target)

    def _may_change(self, wait: _Wait, frame: Frame, read: ast.AST) -> bool:
        if not self.facts.is_variable(read):
            return False
        value = frame.values.get(read, ())
        if self.selection.is_gone(value):
            return False
        objects: list[Opaque | Container] = [*atoms(leaves(value), Opaque), *atoms(value, Container)]
        if any(one.changed_at > wait.origin.time or one in self._lent for one in objects):
            return True
        variables = {found.variable for found in frame.reaching.get(read, ()) if found.variable}
        if any(self._is_rebound(wait, variable) for variable in variables):
            return True
        return isinstance(read, ast.Attribute) and self._is_stored_again(wait, frame, read)

    def _is_stored_again(self, wait: _Wait, frame: Frame, read: ast.Attribute) -> bool:
        stores = self.facts.trace.attribute_stores
        owners = set(frame.values.get(read.value, ()))
        changes = [*stores.get(read.attr, ()), *stores.get(ANY_ATTRIBUTE, ())]
        return any(owners.intersection(changed) and wait.covers(time) for changed, time in changes)

    def _is_rebound(self, wait: _Wait, variable: Variable) -> bool:
        definitions = self.facts.assignments[variable]
        return is_rebound_out_of_sight(variable, definitions) or any(
            wait.covers(found.site.time, found.site.loops) for found in definitions
        )

    def is_visible(self, code: ast.AST, user: Op | Use | None, scope: Scope, receiver: str | None) -> bool:
        """Whether each name in the code means the same in another scope. `receiver` is its object there."""
        names = (part for part in self.plain_parts(code, user) if isinstance(part, ast.Name))
        return all(self._means_the_same(name, code, scope, receiver) for name in names)

    def _means_the_same(self, name: ast.Name, code: ast.AST, scope: Scope, receiver: str | None) -> bool:
        home = self.facts.scope(code)
        owner = home.owner(name.id)
        if isinstance(name.ctx, ast.Store):
            would_clash = owner is home and scope is not home and name.id in scope.names()
            return not would_clash
        is_bound_alike = owner is not None or hasattr(builtins, name.id) or scope.module is home.module
        if scope.owner(name.id) is owner and is_bound_alike:
            return True
        call = self.facts.frames[home][0]
        if call.receiver is not None and name.id == next(iter(call.arguments), None) == receiver:
            return True
        # What is left has to be bound by the code itself, as in a comprehension.
        definitions = self.facts.reaching(name)
        variables = [found.variable for found in definitions if found.variable]
        if any(variable.scope is not owner for variable in variables):
            return True
        return bool(variables) and all(self.facts.is_inside(found.site.node, code) for found in definitions)
