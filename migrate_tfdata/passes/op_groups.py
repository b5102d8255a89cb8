"""The ops that can share one function: they stand in one block, and the same uses need them."""

import ast

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.graph import Op, Use, Wire
from migrate_tfdata.passes.operands import Operands


class OpGroups:
    def __init__(self, builder: Builder, deferred: set[Use]) -> None:
        """The `deferred` uses become functions, which may be called at any later time."""
        self.facts, self.graph, self.deferred = builder.facts, builder.graph, deferred
        self.operands = Operands(builder.selection)
        self._users: dict[Op, list[Use]] = {}
        for use in self.graph.uses():
            for step in use.steps:
                if isinstance(step, Op):
                    self._users.setdefault(step, []).append(use)

    def all(self) -> list[list[Op]]:
        blocks: dict[int, list[Op]] = {}
        for op in self._users:
            blocks.setdefault(id(self.block_of(op.node)), []).append(op)
        groups = [self._trimmed(group) for ops in blocks.values() for group in self._groups_in_block(ops)]
        return [group for group in groups if group]

    def users(self, group: list[Op]) -> list[Use]:
        return self._users[group[0]]

    def can_wait(self, group: list[Op]) -> bool:
        """Whether the Python values that the ops read stay as they are until each of their uses."""
        ends = [None if use in self.deferred else use.node for use in self.users(group)]
        return all(self.operands.can_wait(op.node, end, op) for op in group for end in ends)

    def block_of(self, node: ast.AST) -> list[ast.stmt]:
        return self.facts.block(self.facts.statement(node))

    def has_plain_code_between(self, first: ast.AST, last: ast.AST) -> bool:
        start, end = self.facts.statement(first), self.facts.statement(last)
        block = self.facts.block(start)
        if end not in block:
            return True
        between = block[block.index(start) + 1 : block.index(end)]
        has_effects = any(node in self.facts.effects for one in between for node in ast.walk(one))
        return has_effects or not self.graph.removal.statements.issuperset(between)

    def _groups_in_block(self, ops: list[Op]) -> list[list[Op]]:
        groups: list[list[Op]] = []
        for op in sorted(ops, key=lambda op: position(op.node)):
            alike = [group for group in groups if self.users(group) == self._users[op]]
            if alike and self._can_join(op, alike[-1], groups):
                alike[-1].append(op)
            else:
                groups.append([op])
        return groups

    def _can_join(self, op: Op, group: list[Op], groups: list[list[Op]]) -> bool:
        """A function stands at its last op, so the group has to move down past all that lies between."""
        for other in (one for later in groups[groups.index(group) + 1 :] for one in later):
            if _touches(op, other.outputs) or any(_touches(other, one.outputs) for one in (*group, op)):
                return False
        if not self.can_wait(group) and self.has_plain_code_between(group[-1].node, op.node):
            return False
        return not self._is_needed_between(group, op)

    def _is_needed_between(self, group: list[Op], op: Op) -> bool:
        """Whether a step of another function or block works on the group's results before this op."""
        steps = self._users[op][0].steps
        between = [step for step in steps[steps.index(group[0]) : steps.index(op)] if step not in group]
        made = {wire for one in group for wire in one.outputs}
        return any(made.intersection([*step.inputs.values(), *step.outputs]) for step in between)

    def _trimmed(self, group: list[Op]) -> list[Op]:
        """Wiring at its edges stays outside, where each use repeats it."""
        if all(op.is_wiring for op in group):
            return []
        while group[0].is_wiring and group[0].inputs:
            group = group[1:]
        while group[-1].is_wiring and isinstance(self.facts.parent(group[-1].node), ast.Dict):
            group = group[:-1]
        return group


def _touches(op: Op, wires: list[Wire]) -> bool:
    return not {*op.inputs.values(), *op.outputs}.isdisjoint(wires)
