"""Which of the definitions that reach a variable holds when a use reads it.

A slice lists each step once, in a fixed order. So the answer must not depend on the turn of a loop, and it
may depend on an `if` only where that moves with the ops or becomes a boundary.
"""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.trace import Definition, Frame
from migrate_tfdata.flow.facts import is_inline, quoted
from migrate_tfdata.flow.slices import ONE_TENSOR, Slice
from migrate_tfdata.flow.units import Units

_BUILD_ONCE = "build the tensors once, in front of the loop"


class Choices:
    def __init__(self, units: Units, piece: Slice) -> None:
        self.units, self.facts, self.piece = units, units.facts, piece

    def is_local(self, found: Definition, unit: ast.AST) -> bool:
        """Whether it belongs to a comprehension, a lambda or a `def` inside the code that moves."""
        scope = found.variable.scope if found.variable else None
        if scope is None or isinstance(scope.node, ast.Module):
            return False
        return self.facts.is_inside(scope.node, unit)

    def is_outside(self, found: Definition, frame: Frame, unit: ast.AST) -> bool:
        """Whether other code makes it than the unit, or the same code in another call."""
        if not self.facts.is_inside(found.site.node, unit):
            return True
        return found.site.frame not in frame.closures() and not self.is_local(found, unit)

    def check_order(
        self, frame: Frame, read: ast.AST, unit: ast.AST, needed: list[Definition], outside: list[Definition]
    ) -> None:
        for found in needed:
            if isinstance(found.site.node, ast.arg):
                continue
            is_later = found in outside and self._comes_after(found, frame, read)
            if is_later or self._is_own_result(found, frame, unit):
                reason = f"{quoted(read)} may come from an earlier turn of the loop"
                raise self.facts.refusal(read, reason, _BUILD_ONCE)

    def _comes_after(self, found: Definition, frame: Frame, read: ast.AST) -> bool:
        """A read has the time at which its statement began, so before the calls and imports in that."""
        maker = found.site.frame
        is_called_here = maker is not frame and frame in maker.callers()
        if is_called_here or isinstance(read, ast.alias):
            return False
        return found.site.time > self.facts.site(frame, read).time

    def _is_own_result(self, found: Definition, frame: Frame, unit: ast.AST) -> bool:
        """For `x = x + 1` in a loop. A compound unit may well read what it has bound itself."""
        if not found.variable or isinstance(unit, (ast.For, ast.If, ast.With, *FUNCTIONS)):
            return False
        is_in_unit = found.site.frame is frame and self.facts.is_inside(found.site.node, unit)
        return is_in_unit and not self.is_local(found, unit)

    def check_loop_variables(self, read: ast.AST, outside: list[Definition]) -> None:
        for found in outside:
            if is_inline(found) or self._is_in_header_that_stays(found.site.node):
                reason = f"{quoted(read)} is one of several tensors, chosen at run time"
                raise self.facts.refusal(read, reason, ONE_TENSOR)

    def _is_in_header_that_stays(self, definition: ast.AST) -> bool:
        statement = self.facts.statement(definition)
        if not isinstance(statement, (ast.For, ast.With)):
            return False
        unit, _ = self.units.of(definition)
        return unit is statement and not self.units.moves_whole(statement)

    def check_turn(self, frame: Frame, unit: ast.AST) -> None:
        """What a loop builds on some turns only may be from an earlier turn when it is used."""
        use = self.piece.node_in(frame)
        is_optional = False
        for outer in self.facts.ancestors(unit):
            if use is None or not self.facts.is_inside(use, outer):
                is_optional |= isinstance(outer, ast.If)
            elif is_optional and isinstance(outer, (ast.For, ast.While)):
                reason = "this tensor may come from an earlier turn of the loop"
                raise self.facts.refusal(unit, reason, _BUILD_ONCE)

    def deciding_if(self, frame: Frame, read: ast.AST, definitions: list[Definition]) -> ast.If | None:
        """The `if` that decides which of several definitions holds, where it cannot move with them."""
        if len(definitions) < 2:
            return None
        deciding = {self._deciding_block(found, frame, read) for found in definitions} - {None}
        bindings = [found.site for found in definitions if found.variable]
        is_one_call = all(site.frame is definitions[0].site.frame for site in bindings)
        if is_one_call:
            match list(deciding):
                case []:
                    return None
                case [ast.If() as branching]:
                    if all(self.facts.is_inside(site.node, branching) for site in bindings):
                        return branching
        reason = f"which tensor {quoted(read)} is depends on code that does more than build ops"
        remedy = "keep the choice between the tensors apart from the other code"
        raise self.facts.refusal(read, reason, remedy)

    def _deciding_block(self, found: Definition, frame: Frame, read: ast.AST) -> ast.AST | None:
        """The outermost statement that may skip or repeat a definition, but not the read or the use."""
        home, node = found.site[:2]
        unit = node if isinstance(node, ast.arg) else self.units.of(node)[0]
        places = [self.piece.node_in(home), read if home is frame else None]
        for outer in reversed(self.facts.ancestors(unit)):
            is_shared = any(place and self.facts.is_inside(place, outer) for place in places)
            if isinstance(outer, (ast.If, ast.For, ast.While, ast.Try)) and not is_shared:
                return outer
        return None
