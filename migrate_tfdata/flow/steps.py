"""The wires, takes, feeds and ops of a graph. Each is made once, however many uses need it."""

import ast

from migrate_tfdata.analysis.trace import Definition, Frame
from migrate_tfdata.analysis.values import (
    Container,
    Dequeue,
    Instance,
    Placeholder,
    Pull,
    Risk,
    Value,
    atoms,
    join,
    risks_of,
)
from migrate_tfdata.flow import queues
from migrate_tfdata.flow.facts import is_inline, own_nodes, word_of
from migrate_tfdata.flow.feeds import placeholder_name
from migrate_tfdata.flow.graph import Copy, Feed, Op, Take, Wire
from migrate_tfdata.flow.units import Units, always_binds


class Steps:
    def __init__(self, units: Units) -> None:
        self.units, self.ops = units, units.ops
        self.selection, self.facts = units.selection, units.facts
        self._wires: dict[object, Wire] = {}
        self._takes: dict[ast.AST, Take] = {}
        self._merged: dict[frozenset[Take], tuple[Take, list[Copy]]] = {}
        self._feeds: dict[object, Feed] = {}
        self._ops: dict[tuple[ast.AST, ast.AST | None], Op] = {}

    def wire(self, found: Definition) -> Wire:
        """One for each variable. An attribute has one for all the classes that share a base."""
        variable = found.variable
        assert variable
        owner: object = variable.scope
        if owner is None and isinstance(variable.owner, Instance):
            base = variable.owner.cls.lineage()[-1]
            owner = base.frame.scope if base.frame else base
        return self._wires.setdefault((owner, variable.name), Wire(variable.name, variable.scope))

    # Takes.

    def element_of(self, source: Pull | Dequeue) -> Value:
        return source.element if isinstance(source, Pull) else queues.element_of(self.facts, source)

    def take(self, node: ast.AST, source: Pull | Dequeue) -> Take:
        take = self._takes.setdefault(node, Take(node, self.facts.scope(node), [Wire("")]))
        take.element = join(take.element, self.element_of(source))
        take.is_list |= isinstance(source, Dequeue) and queues.is_wanted_as_list(self.facts, source)
        return take

    def merged(self, takes: list[Take], nearest: Take) -> tuple[Take, list[Copy]]:
        """One take in the place of several, and a copy of its element for each of those."""
        key = frozenset(takes)
        if key not in self._merged:
            element = Wire("")
            take = Take(nearest.node, nearest.scope, [element], nearest.element, reading=nearest.reading)
            self._merged[key] = take, [Copy(one, element) for one in takes]
        return self._merged[key]

    # Feeds.

    def feed(self, placeholder: Placeholder) -> Feed:
        node = placeholder.site.node
        if node not in self._feeds:
            self._feeds[node] = Feed(node, [Wire(placeholder_name(placeholder))], placeholder)
        return self._feeds[node]

    def graph_feed(self, node: ast.AST) -> Feed:
        """For a tensor that stays in the graph."""
        key = (self.facts.scope(node), ast.unparse(node))
        name = word_of(node).lstrip("_") or "value"
        return self._feeds.setdefault(key, Feed(node, [Wire(name)], None))

    # Ops.

    def op(self, frame: Frame, unit: ast.AST, target: ast.expr | None) -> Op:
        if (unit, target) not in self._ops:
            self._ops[unit, target] = self._new_op(frame, unit, target)
        return self._ops[unit, target]

    def entry(self, frame: Frame, record: ast.Dict, key: object) -> Op:
        """An entry of a dict is like an assignment to its key."""
        entries = zip(record.keys, record.values, strict=True)
        name, value = next(
            (name, value) for name, value in entries if isinstance(name, ast.Constant) and name.value == key
        )
        wire = Wire(str(key) if str(key).isidentifier() else "")
        op = Op(value, frame.scope, name, targets={name: wire})
        op.is_wiring, op.risks = self.ops.is_wiring(value), self._risks_in(value)
        return self._ops.setdefault((value, name), op)

    def _new_op(self, frame: Frame, unit: ast.AST, target: ast.expr | None) -> Op:
        node = unit
        if target is None:
            node, target = queues.without_key(self.facts, unit)
        op = Op(node, frame.scope, target, omitted=self.units.staying(unit))
        op.is_wiring, op.risks = self.ops.is_wiring(node), self._risks_in(node)
        moving = [part for part in own_nodes([target or node]) if not self._is_omitted(op, part)]
        for part in reversed(moving):
            found = frame.definitions.get(part)
            if found and self._needs_wire(found):
                op.targets[found.site.node] = self.wire(found)
        if isinstance(node, ast.If):
            for wire in op.outputs:
                bindings = {part for part, bound in op.targets.items() if bound is wire}
                if not always_binds([node], bindings):
                    op.optional.append(wire)
        op.changed = self._changed_in_place(frame, moving)
        return op

    def _is_omitted(self, op: Op, node: ast.AST) -> bool:
        has_position = hasattr(node, "lineno")
        return has_position and any(self.facts.is_inside(node, one) for one in op.omitted)

    def _needs_wire(self, found: Definition) -> bool:
        if not found.variable or is_inline(found):
            return False
        if self.selection.is_lazy(found.value) or self.units.outlives_its_loop(found.site.node):
            return True
        return self.ops.is_op(self.facts.statement(found.site.node))

    def _risks_in(self, code: ast.AST) -> frozenset[Risk]:
        """What an active function computes crosses as a map or as a function, and is no part of this."""
        nodes = set(ast.walk(code))
        callees = [callee for node in nodes for callee in self.facts.callees(node)]
        for callee in callees:
            if callee.scope not in self.selection.active:
                nodes.update(node for inner in callee.below() for node in inner.ops)
        return frozenset(
            risk for node in nodes for risk in risks_of(self.facts.value(node)) if risk.node is node
        )

    def _changed_in_place(self, frame: Frame, nodes: list[ast.AST]) -> list[Wire]:
        changes = [node for node in nodes if self._is_change(frame, node)]
        reads = [read for change in changes for read in ast.walk(change) if self._may_be_changed(frame, read)]
        bindings = [next(found for found in frame.reaching[read] if found.variable) for read in reads]
        return list(dict.fromkeys(map(self.wire, bindings)))

    def _is_change(self, frame: Frame, node: ast.AST) -> bool:
        """For a store into a container, and for a call that is a statement of its own."""
        if node in frame.definitions and not frame.definitions[node].variable:
            return True
        return isinstance(node, ast.Call) and isinstance(self.facts.parent(node), ast.Expr)

    def _may_be_changed(self, frame: Frame, read: ast.AST) -> bool:
        """Whether this reads a lazy variable that is a container, or whose item or attribute is used."""
        definitions = frame.reaching.get(read, ())
        if not any(found.variable and self.selection.is_lazy(found.value) for found in definitions):
            return False
        is_owner = isinstance(self.facts.parent(read), (ast.Attribute, ast.Subscript))
        return is_owner or bool(atoms(frame.values.get(read, ()), Container))
