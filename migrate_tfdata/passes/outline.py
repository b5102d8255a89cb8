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

from migrate_tfdata.analysis.scopes import blocks_of, position
from migrate_tfdata.analysis.values import Container, Value, join, risks_of
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import quoted, word_of
from migrate_tfdata.flow.graph import Call, Crossing, Feed, Form, Function, Op, Step, Take, Use, Wire
from migrate_tfdata.flow.slices import needless_op
from migrate_tfdata.passes.op_groups import OpGroups

_MOST_INLINED = 3


def outline(builder: Builder) -> None:
    _Outliner(builder).run()


class _Outliner:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.graph = builder, builder.facts, builder.graph
        self.runs = {run.use for run in self.graph.runs}
        self.senders: dict[Use, Crossing] = {}
        """The uses that are sent to another function, as functions."""
        for boundary in self.graph.boundaries:
            for crossing in boundary.crossings:
                if crossing.form is Form.FUNCTION:
                    self.senders.update(dict.fromkeys(crossing.senders.values(), crossing))
        builders = [pipeline.builder.use for pipeline in self.graph.pipelines() if pipeline.builder]
        self.deferred = {*self.senders, *builders}
        self.groups = OpGroups(builder, self.deferred)
        self.operands = self.groups.operands

    def run(self) -> None:
        inlined = []
        for group in self.groups.all():
            if self._has_needless_ops(group):
                self._leave_out_needless_ops(self._make_function(group), group)
            elif self._is_sent_as_it_is(group):
                self._send_from_its_place(group)
            elif self._can_inline(group):
                inlined.append(group)
            else:
                self._make_function(group)
        for group in inlined:
            if self._is_needed_by_traced_function(group):
                self._make_function(group)
            else:
                self._inline(group)
        for use in self.deferred:
            results = [result for result in use.results if isinstance(result, ast.expr)]
            use.is_traced |= not all(self.operands.can_wait(result, None, use) for result in results)

    # One function for several calls.

    def _is_sent_as_it_is(self, group: list[Op]) -> bool:
        """Whether these are all the ops of a function that several calls are given."""
        first, *others = uses = self.groups.users(group)
        if not others or not all(use in self.senders and use.scope is group[0].scope for use in uses):
            return False
        if not all(step in group or _computes_nothing(step) for step in first.steps):
            return False
        are_alike = all(use.steps == first.steps and _returned(use) == _returned(first) for use in others)
        return are_alike and all(result in first.inputs for result in first.results)

    def _send_from_its_place(self, group: list[Op]) -> None:
        first, *others = self.groups.users(group)
        first.place = group[-1].node
        first.is_traced = not self.groups.can_wait(group)
        for use in others:
            self.senders[use].senders[use.node] = first

    # Ops that move to their use.

    def _can_inline(self, group: list[Op]) -> bool:
        use, *others = self.groups.users(group)
        if others or use in self.graph.looks or not self._is_visible(group, use):
            return False
        if use in self.runs:
            is_next_to_it = self.groups.block_of(group[0].node) is self.groups.block_of(use.node)
            is_out_of_reach = use.routes.get(group[0].scope) is None
            return (_is_short(group) or is_next_to_it or is_out_of_reach) and self.groups.can_wait(group)
        # A `map` traces its function at once, and a deferred function can be made to.
        return not self.groups.has_plain_code_between(group[0].node, use.node) or self.groups.can_wait(group)

    def _is_needed_by_traced_function(self, group: list[Op]) -> bool:
        """That is defined with the specs of its arguments, which only another traced function can give."""
        (use,) = self.groups.users(group)
        made = {wire for op in group for wire in op.outputs}
        for step in use.steps[use.steps.index(group[-1]) + 1 :]:
            if not made.isdisjoint(step.inputs.values()):
                if isinstance(step, Call) and step.function.use.is_traced:
                    return True
                made.update(step.outputs)
        return False

    def _is_visible(self, group: list[Op], use: Use) -> bool:
        scope = group[0].scope
        route = use.routes.get(scope)
        receiver = route.prefix.removesuffix(".") if route else None
        if route and receiver != self.builder.routes.home(scope).holder:
            receiver = None
        return all(self.operands.is_visible(op.node, op, use.scope, receiver) for op in group)

    def _inline(self, group: list[Op]) -> None:
        """The ops are among the steps of their use already, and simply stay there."""
        (use,) = self.groups.users(group)
        if use in self.deferred and not self.groups.can_wait(group):
            use.is_traced = True

    # Ops that become a function.

    def _make_function(self, group: list[Op]) -> Function:
        uses, last, scope = self.groups.users(group), group[-1], group[0].scope
        made = dict.fromkeys(wire for op in group for wire in op.outputs)
        outputs = [wire for wire in made if any(_is_read_after(use, last, wire) for use in uses)]
        arguments = _arguments(group, uses[0])
        body = Use(last.node, scope, list(outputs), list(group), is_traced=not self.groups.can_wait(group))
        home = self.builder.routes.home(scope)
        function = Function(home, last.node, list(arguments), body, arguments=arguments)
        self.graph.functions.append(function)
        call = Call(last.node, function, list(arguments), outputs)
        for use in uses:
            route = use.routes[scope]
            if route is None:
                reason = f"the code that builds {quoted(last.node)} is out of reach where it is run"
                remedy = "pass those tensors to the function that runs them"
                raise self.facts.refusal(use.node, reason, remedy)
            function.is_stored |= route.is_stored
            use.steps = [call if step is last else step for step in use.steps if step not in group[:-1]]
        return function

    def _executing_uses(self, group: list[Op]) -> list[Use]:
        return [use for use in self.groups.users(group) if use not in self.graph.looks]

    def _has_needless_ops(self, group: list[Op]) -> bool:
        """Whether these statements hold an op that some use must not execute."""
        return any(use.needless(op.risks) for use in self._executing_uses(group) for op in group)

    def _leave_out_needless_ops(self, function: Function, group: list[Op]) -> None:
        """Tracing drops the ops that no result needs, so a dict is returned without its unread entries."""
        function.use.is_traced = True
        for wire in function.use.results:
            assert isinstance(wire, Wire)
            value = self._value_of(wire, group)
            entries = self._entries_read(function, wire, group)
            if entries is not None and all(
                isinstance(one, Container) and one.kind == "dict" for one in value
            ):
                function.entries[wire] = list(dict.fromkeys(map(word_of, entries)))
                value = join(*map(self.facts.value, entries))
            for use in self._executing_uses(group):
                if needless := use.needless(risks_of(value)):
                    raise needless_op(self.facts, needless[0])

    def _value_of(self, wire: Wire, group: list[Op]) -> Value:
        values = []
        for op in group:
            targets = [node for node, target in op.targets.items() if target is wire]
            values += [self.facts.defined_value(node) or self.facts.value(op.node) for node in targets]
        return join(*values)

    def _entries_read(self, function: Function, wire: Wire, group: list[Op]) -> list[ast.Subscript] | None:
        """Each `wire["key"]` in the uses. None if they also read the wire in another way."""
        readers: list[Step | Use] = []
        for use in self.groups.users(group):
            readers += [one for one in use.steps if not (isinstance(one, Call) and one.function is function)]
            readers.append(use)
        entries = []
        for node in (node for reader in readers for node, read in reader.inputs.items() if read is wire):
            parent = self.facts.parent(node) if isinstance(node, ast.AST) else None
            if not isinstance(parent, ast.Subscript) or not word_of(parent):
                return None
            entries.append(parent)
        return entries


def _computes_nothing(step: Step) -> bool:
    return isinstance(step, (Take, Feed)) or (isinstance(step, Op) and step.is_wiring)


def _returned(use: Use) -> list[Wire | None]:
    return [use.inputs.get(result) if isinstance(result, ast.expr) else result for result in use.results]


def _is_short(group: list[Op]) -> bool:
    has_blocks = any(isinstance(op.node, ast.stmt) and any(blocks_of(op.node)) for op in group)
    return not has_blocks and len([op for op in group if not op.is_wiring]) <= _MOST_INLINED


def _is_conditional(step: Step) -> bool:
    """Such a step may leave a target as it was, and so counts as reading it."""
    return isinstance(step, Op) and isinstance(step.node, (ast.If, ast.For))


def _arguments(group: list[Op], use: Use) -> dict[Wire, ast.AST]:
    """The wires that the ops get from earlier steps, each with the first place that reads it."""
    earlier_steps = [step for step in use.steps[: use.steps.index(group[-1])] if step not in group]
    from_outside = {wire for step in earlier_steps for wire in step.outputs}
    arguments: dict[Wire, ast.AST] = {}
    for op in group:
        reads = list(op.inputs.items())
        if _is_conditional(op):
            reads += op.targets.items()
        for node, wire in sorted(reads, key=lambda read: position(read[0])):
            if wire in from_outside:
                arguments.setdefault(wire, node)
        if not _is_conditional(op):
            from_outside.difference_update(op.targets.values())
    return arguments


def _is_read_after(use: Use, step: Step, wire: Wire) -> bool:
    for later in use.steps[use.steps.index(step) + 1 :]:
        if wire in later.inputs.values():
            return True
        if wire in later.outputs:
            return _is_conditional(later)
    return wire in use.inputs.values() or wire in use.results
