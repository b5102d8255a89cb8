"""Ops become a function of their elements and feeds, where their author put them. A use calls it.

    x = iterator.get_next()         def compute_total(x):
    doubled = x * 2                     doubled = x * 2
    total = reduce_sum(doubled)         return reduce_sum(doubled)
    ...                             ...
    sess.run(total)                 compute_total(next(iterator))

One function holds only ops that the same uses need, so no use computes or takes more than it did. If a Python
value that it reads may change, it is traced where it is defined, which binds that value as TF1 did.

A few ops with one use, whose Python values provably stay, move to that use instead.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.values import Container, join, risks_of
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import quoted, word_of
from migrate_tfdata.flow.graph import Call, Feed, Form, Function, Op, Step, Take, Use, Wire
from migrate_tfdata.flow.slices import needless_op
from migrate_tfdata.passes.operands import Operands

_MOST_INLINED = 3


def outline(builder: Builder) -> None:
    _Outliner(builder).run()


class _Outliner:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.graph = builder, builder.facts, builder.graph
        self.operands = Operands(builder.selection)
        self.users: dict[Op, list[Use]] = {}
        for use in self.graph.uses():
            for step in use.steps:
                if isinstance(step, Op):
                    self.users.setdefault(step, []).append(use)
        self.runs = {run.use for run in self.graph.runs}
        crossings = (one for boundary in self.graph.boundaries for one in boundary.crossings)
        self.senders = {
            use: one for one in crossings if one.form is Form.FUNCTION for use in one.senders.values()
        }
        self.deferred = set(self.senders)
        self.deferred |= {pipeline.builder.use for pipeline in self.graph.pipelines() if pipeline.builder}

    def run(self) -> None:
        for group in list(self._groups()):
            if self._is_sent_as_it_is(group):
                self._send_from_its_place(group)
            elif self._needless(group) or not self._can_inline(group):
                self._make_function(group)
        for use in self.deferred:
            results = [result for result in use.results if isinstance(result, ast.expr)]
            use.is_traced |= not all(self._is_stable(result, use, None) for result in results)

    def _is_sent_as_it_is(self, group: list[Op]) -> bool:
        """Whether these are all the ops of a function that several calls are given."""
        first, *others = uses = self.users[group[0]]
        is_alone = all(
            step in group or isinstance(step, (Take, Feed)) or (isinstance(step, Op) and step.is_wiring)
            for step in first.steps
        )
        return (
            bool(others)
            and is_alone
            and not self._needless(group)
            and all(
                use in self.senders and use.scope is group[0].scope and use.steps == first.steps
                for use in uses
            )
            and len(
                {
                    tuple(use.inputs.get(one) if isinstance(one, ast.expr) else one for one in use.results)
                    for use in uses
                }
            )
            == 1
            and all(result in first.inputs for result in first.results)
        )

    def _send_from_its_place(self, group: list[Op]) -> None:
        first, *others = self.users[group[0]]
        first.place, first.is_traced = group[-1].node, not all(map(self._lasts, group))
        for use in others:
            self.senders[use].senders[use.node] = first

    def _needless(self, group: list[Op]) -> list[ast.AST]:
        """The ops in these statements that some use must not execute. Tracing leaves those out."""
        uses = (use for use in self.users[group[0]] if use not in self.graph.looks)
        return [node for use in uses for op in group for node in use.needless(op.risks)]

    def _is_stable(self, code: ast.AST, user: Op | Use, until: ast.AST | None) -> bool:
        return self.operands.is_stable(code, until, user) and not self.operands.has_effects(code, user)

    def _lasts(self, op: Op) -> bool:
        ends = (None if use in self.deferred else use.node for use in self.users[op])
        return all(self._is_stable(op.node, op, end) for end in ends)

    def _groups(self) -> Iterator[list[Op]]:
        blocks: dict[int, list[Op]] = {}
        for op in self.users:
            blocks.setdefault(id(self.facts.block(self.facts.statement(op.node))), []).append(op)
        for ops in blocks.values():
            groups: list[list[Op]] = []
            for op in sorted(ops, key=lambda op: position(op.node)):
                if group := self._group_for(op, groups):
                    group.append(op)
                else:
                    groups.append([op])
            for group in groups:
                while group and group[0].is_wiring and (group[0].inputs or all(op.is_wiring for op in group)):
                    group.pop(0)
                while (
                    group and group[-1].is_wiring and isinstance(self.facts.parent(group[-1].node), ast.Dict)
                ):
                    group.pop()
                yield from [group] if group else []

    def _group_for(self, op: Op, groups: list[list[Op]]) -> list[Op] | None:
        """A function stands at its last op, so it must be able to wait for this one."""
        for index, group in reversed(list(enumerate(groups))):
            if self.users[group[0]] == self.users[op]:
                between = {wire for other in groups[index + 1 :] for one in other for wire in _wires(one)}
                is_apart = between.isdisjoint(wire for one in (*group, op) for wire in one.outputs)
                is_apart &= all(
                    set(one.outputs).isdisjoint(_wires(op)) for other in groups[index + 1 :] for one in other
                )
                can_wait = all(map(self._lasts, group)) or not self._has_plain_code_between(
                    group[-1].node, op.node
                )
                return group if is_apart and can_wait and not self._takes_between(group, op) else None
        return None

    def _takes_between(self, group: list[Op], op: Op) -> bool:
        """Whether a step of another function or block comes between, on which the later op may depend."""
        steps = self.users[op][0].steps
        between = steps[steps.index(group[0]) : steps.index(op)]
        changed = {wire for one in group for wire in one.outputs}
        return any(
            changed.intersection([*step.inputs.values(), *step.outputs])
            for step in between
            if step not in group
        )

    def _has_plain_code_between(self, first: ast.AST, last: ast.AST) -> bool:
        start, end = self.facts.statement(first), self.facts.statement(last)
        block = self.facts.block(start)
        if end not in block:
            return True
        between = block[block.index(start) + 1 : block.index(end)]
        return any(
            one not in self.graph.removal.statements or not self.facts.effects.isdisjoint(ast.walk(one))
            for one in between
        )

    def _can_inline(self, group: list[Op]) -> bool:
        use, *others = self.users[group[0]]
        route = use.routes.get(group[0].scope)
        receiver = (
            route.prefix.removesuffix(".")
            if route and route.prefix[:-1] == self.builder.routes.home(group[0].scope).holder
            else None
        )
        if others or use in self.graph.looks:
            return False
        if not all(self.operands.is_visible(op.node, op, use.scope, receiver) for op in group):
            return False
        if use in self.runs:
            is_short = sum(not op.is_wiring for op in group) <= _MOST_INLINED and all(
                isinstance(op.node, ast.expr) or not hasattr(op.node, "body") for op in group
            )
            is_next_to_it = self.facts.block(self.facts.statement(group[0].node)) is self.facts.block(
                self.facts.statement(use.node)
            )
            return (is_short or is_next_to_it or route is None) and all(map(self._lasts, group))
        if not self._has_plain_code_between(group[0].node, use.node):
            # A `map` traces its function at once.
            use.is_traced |= use in self.deferred and not all(map(self._lasts, group))
            return True
        if use not in self.deferred and not any(self.operands.has_effects(op.node, op) for op in group):
            return all(self.operands.is_stable(op.node, use.node, op) for op in group)
        return all(map(self._lasts, group))

    def _make_function(self, group: list[Op]) -> None:
        uses, scope = self.users[group[0]], group[0].scope
        made = list(dict.fromkeys(wire for op in group for wire in op.outputs))
        outputs = [wire for wire in made if any(_is_read_after(use, group[-1], wire) for use in uses)]
        earlier = {
            wire
            for step in uses[0].steps[: uses[0].steps.index(group[-1])]
            if step not in group
            for wire in step.outputs
        }
        arguments: dict[Wire, ast.AST] = {}
        defined: set[Wire] = set()
        for op in group:
            is_conditional = isinstance(op.node, (ast.If, ast.For))
            reads = [*op.inputs.items(), *(op.targets.items() if is_conditional else ())]
            for node, wire in sorted(reads, key=lambda pair: position(pair[0])):
                if wire not in defined and wire in earlier:
                    arguments.setdefault(wire, node)
            defined.update(() if is_conditional else op.targets.values())
        body = Use(group[-1].node, scope, list(outputs), list(group))
        function = Function(
            self.builder.routes.home(scope), group[-1].node, list(arguments), body, arguments=arguments
        )
        function.use.is_traced = bool(self._needless(group)) or not all(map(self._lasts, group))
        if self._needless(group):
            self._leave_out_needless_ops(function, group)
        self.graph.functions.append(function)
        call = Call(group[-1].node, function, list(arguments), outputs)
        for use in uses:
            route = use.routes[scope]
            if route is None:
                reason = f"the code that builds {quoted(group[-1].node)} is out of reach where it is run"
                raise self.facts.refusal(
                    use.node, reason, "pass those tensors to the function that runs them"
                )
            function.is_stored |= route.is_stored
            use.steps = [call if step is group[-1] else step for step in use.steps if step not in group[:-1]]

    def _leave_out_needless_ops(self, function: Function, group: list[Op]) -> None:
        """Tracing drops the ops that no result needs, so a dict is returned without its unread entries."""
        uses = self.users[group[0]]
        for wire in (one for one in function.use.results if isinstance(one, Wire)):
            value = join(
                *(
                    self.facts.defined_value(node) or self.facts.value(op.node)
                    for op in group
                    for node in op.targets
                    if op.targets[node] is wire
                )
            )
            users = (user for use in uses for user in (*use.steps, use) if user not in group)
            reads = [
                self.facts.parent(node) if isinstance(node, ast.AST) else None
                for user in users
                for node, read in user.inputs.items()
                if read is wire
            ]
            entries = [one for one in reads if isinstance(one, ast.Subscript) and word_of(one)]
            if len(entries) == len(reads) and all(
                isinstance(one, Container) and one.kind == "dict" for one in value
            ):
                function.entries[wire] = list(dict.fromkeys(map(word_of, entries)))
                value = join(*map(self.facts.value, entries))
            for node in (
                node for use in uses if use not in self.graph.looks for node in use.needless(risks_of(value))
            ):
                raise needless_op(self.facts, node)


def _wires(op: Op) -> list[Wire]:
    return [*op.inputs.values(), *op.outputs]


def _is_read_after(use: Use, step: Step, wire: Wire) -> bool:
    for later in use.steps[use.steps.index(step) + 1 :]:
        is_conditional = isinstance(later, Op) and isinstance(later.node, (ast.If, ast.For))
        if wire in later.inputs.values() or (is_conditional and wire in later.outputs):
            return True
        if wire in later.outputs:
            return False
    return wire in use.inputs.values() or wire in use.results
