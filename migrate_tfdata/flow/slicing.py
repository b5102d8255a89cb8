"""Walk back from some results, through variables and boundaries, to the steps that make them."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.trace import Definition, Frame
from migrate_tfdata.analysis.values import NONE, Dequeue, Pull, join, risks_of
from migrate_tfdata.flow.choices import Choices
from migrate_tfdata.flow.facts import quoted
from migrate_tfdata.flow.graph import Op, Reading, Take, Use, Wire
from migrate_tfdata.flow.optional_ops import optional_risks
from migrate_tfdata.flow.selection import has_whole_batches, origins_of, placeholder_in
from migrate_tfdata.flow.slices import ONE_TENSOR, Result, Slice, Taken

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder

_REPEATING = (ast.Lambda, ast.ListComp, ast.DictComp, ast.GeneratorExp)


def slice_of(builder: Builder, frame: Frame, node: ast.AST, results: Sequence[Result]) -> Slice:
    """For the use that stands at `node` in this call of its function."""
    slicer = _Slicer(builder, Slice(builder.facts, frame, node))
    for result in results:
        slicer.add_result(result)
    return slicer.finished()


class _Slicer:
    def __init__(self, builder: Builder, piece: Slice) -> None:
        self.builder, self.piece = builder, piece
        self.facts, self.selection, self.steps = builder.facts, builder.selection, builder.steps
        self.choices = Choices(builder.units, piece)

    def add_result(self, result: Result) -> None:
        piece = self.piece
        if isinstance(result, ast.expr):
            piece.use.results.append(result)
            piece.values.append(piece.frame.values.get(result, ()))
            self._read(piece.frame, result, piece.use, result)
        else:
            piece.use.results.append(self.steps.wire(result[0]))
            piece.values.append(join(*(found.value for found in result)))
            for found in result:
                self._define(found)

    def finished(self) -> Slice:
        piece, use, routes = self.piece, self.piece.use, self.builder.routes
        use.has_whole_batches = has_whole_batches(piece.value)
        for take, taken in piece.taken.items():
            holding = taken.holding or self.builder.made(*origins_of([taken.source]))
            route = routes.between(piece.frames[take.scope], holding.frame, take.node)
            take.reading = Reading(holding.stream, route) if route else None
        self._merge_takes()
        use.steps = piece.steps_in_order()
        use.risks = risks_of(piece.value) - optional_risks(piece)
        for scope, maker in piece.frames.items():
            use.routes[scope] = routes.between(piece.frame, maker, piece.node)
        return piece

    def _merge_takes(self) -> None:
        """An element that arrives in several ways, such as an attribute and an argument, is taken once."""
        piece = self.piece
        by_element: dict[object, list[Take]] = {}
        for take, taken in piece.taken.items():
            mapped_by = taken.holding.stream.mapped_by if taken.holding else None
            by_element.setdefault((taken.source, mapped_by), []).append(take)
        for takes in by_element.values():
            if len(takes) > 1:
                nearest = max(takes, key=lambda take: take.scope is piece.frame.scope)
                merged, copies = self.steps.merged(takes, nearest)
                piece.replace_takes(takes, merged, copies, piece.taken[nearest])

    # Expressions.

    def _read(self, frame: Frame, node: ast.AST, user: Op | Use, unit: ast.AST) -> None:
        """Give the user a wire for each outermost part of some code that a step makes."""
        is_stored = self.facts.is_stored_variable(node)
        if node in user.omitted or (is_stored and node not in frame.reaching):
            return
        if self.selection.is_plumbing(frame.values.get(node, ())):
            user.omitted.add(node)
        elif wire := self._wire_for(frame, node, unit):
            if user.inputs.setdefault(node, wire) is not wire:
                reason = f"{quoted(node)} stands for other tensors in each call of its function"
                raise self.facts.refusal(node, reason, ONE_TENSOR)
        else:
            for inner in self._frames_inside(frame, node):
                for child in ast.iter_child_nodes(node):
                    self._read(inner, child, user, unit)

    def _frames_inside(self, frame: Frame, node: ast.AST) -> list[Frame]:
        """The body of a `def` that moves is known from the calls that TensorFlow made of it."""
        if not isinstance(node, FUNCTIONS):
            return [frame]
        scope = frame.module.syntax.scopes.by_node[node]
        return [inner for inner in self.facts.frames.get(scope, ()) if inner.closure is frame]

    def _wire_for(self, frame: Frame, node: ast.AST, unit: ast.AST) -> Wire | None:
        """None if no step makes this expression as a whole."""
        selection, value = self.selection, frame.values.get(node, ())
        if selection.is_kept(value) and self._only_names_its_value(frame, node, unit):
            feed = self.steps.graph_feed(node)
            self.piece.add_graph_feed(feed)
            return feed.outputs[0]
        placeholder = placeholder_in(value)
        can_go = node not in frame.effects or selection.calls_active(node)
        if placeholder and selection.has(placeholder) and can_go:
            feed = self.steps.feed(placeholder)
            self.piece.add_feed(feed, placeholder)
            return feed.outputs[0]
        if source := self.builder.ops.takes.get((frame, node)):
            return self._take(frame, node, source)
        if selection.active_callees(frame, node) and selection.is_lazy(value):
            self._require_unconditional(node)
            return self.builder.receiver.result(self.piece, frame, node)[0]
        if selection.is_entry(frame, node) and selection.is_lazy(value):
            return self._entry(frame, node)
        if node in frame.reaching:
            return self._variable(frame, node, unit)
        return None

    def _only_names_its_value(self, frame: Frame, node: ast.AST, unit: ast.AST) -> bool:
        """Whether it builds no op, and means the same outside the code that moves."""
        parts = list(ast.walk(node))
        definitions = (found for part in parts for found in frame.reaching.get(part, ()))
        is_local = any(self.choices.is_local(found, unit) for found in definitions)
        return frame.ops.isdisjoint(parts) and not is_local

    def _take(self, frame: Frame, node: ast.AST, source: Pull | Dequeue) -> Wire:
        self._require_unconditional(node)
        if self.facts.is_made_in_finished_loop(source.site, self.piece.frame, self.piece.node):
            reason = "this takes an element for each turn of a loop that has ended"
            raise self.facts.refusal(node, reason, "batch the dataset instead")
        take = self.steps.take(node, source)
        self.piece.add(take, frame, source.site.time)
        holding = self.builder.streams.taken_from(frame, node, source)
        self.piece.taken[take] = Taken(source, self.steps.element_of(source), holding)
        return take.outputs[0]

    def _require_unconditional(self, node: ast.AST) -> None:
        """Inside the run's own arguments, it is enough that nothing up to the run makes it conditional."""
        for outer in self.facts.ancestors(node):
            if outer is self.piece.node or isinstance(outer, ast.stmt):
                return
            is_repeated = isinstance(outer, _REPEATING) and outer not in self.facts.thread_lists
            if is_repeated or isinstance(outer, (ast.IfExp, ast.BoolOp)):
                reason = (
                    f"{quoted(node)} takes an element inside an expression that may run any number of times"
                )
                raise self.facts.refusal(node, reason, "take the element in a statement of its own")

    def _entry(self, frame: Frame, read: ast.AST) -> Wire:
        assert isinstance(read, ast.Subscript) and isinstance(read.slice, ast.Constant)
        (record,) = frame.values[read.value]
        home, display = self.selection.records[record]
        op = self.steps.entry(home, display, read.slice.value)
        if self.piece.add(op, home, self.facts.end_time(home, self.facts.statement(display))):
            self._read(home, op.node, op, op.node)
        return op.outputs[0]

    # Variables.

    def _variable(self, frame: Frame, read: ast.AST, unit: ast.AST) -> Wire | None:
        definitions = [self._at_its_call(found) for found in frame.reaching[read] if found.value != NONE]
        bindings = [found for found in definitions if found.variable]
        if not bindings or not any(map(self._is_made_by_op, definitions)):
            return None
        first, *others = bindings
        if any(found.variable != first.variable for found in others):
            raise self.facts.refusal(read, f"{quoted(read)} is one of several tensors", ONE_TENSOR)
        is_bound_in_unit = all(self.facts.is_inside(found.site.node, unit) for found in bindings)
        if isinstance(first.site.node, ast.alias) and not others:
            wire = self._imported(first.site.frame, first.site.node, unit)
            definitions = [found for found in definitions if not found.variable]
        elif is_bound_in_unit and self.choices.is_local(first, unit):
            return None
        else:
            wire = self.steps.wire(first)
        bound_at = min(found.site.time for found in bindings)
        self._define_all(frame, read, unit, [found for found in definitions if found.site.time >= bound_at])
        return wire

    def _imported(self, frame: Frame, alias: ast.alias, unit: ast.AST) -> Wire | None:
        wire = self._variable(frame, alias, unit)
        if wire:
            self.piece.use.imports[alias] = wire
        return wire

    def _is_made_by_op(self, found: Definition) -> bool:
        if self.selection.is_lazy(found.value):
            return True
        statement = self.facts.statement(found.site.node)
        if found.site.frame.scope not in self.selection.active:
            return False
        if isinstance(statement, ast.Assign):
            return self.builder.ops.is_op(statement)
        return self.builder.units.outlives_its_loop(found.site.node)

    def _at_its_call(self, found: Definition) -> Definition:
        """A helper that changes a container is called again as a whole."""
        if found.variable:
            return found
        site = found.site
        while site.frame.scope not in self.selection.active:
            if not (site.frame.caller and site.frame.call):
                return found
            site = site._replace(frame=site.frame.caller, node=site.frame.call)
        return found if site is found.site else Definition(site, None, found.value)

    def _define_all(self, frame: Frame, read: ast.AST, unit: ast.AST, needed: list[Definition]) -> None:
        """Add the steps behind those definitions of a read that its own unit does not hold."""
        outside = [found for found in needed if self.choices.is_outside(found, frame, unit)]
        self.choices.check_order(frame, read, unit, needed, outside)
        self.choices.check_loop_variables(read, outside)
        branching = self.choices.deciding_if(frame, read, needed)
        if branching and outside:
            self.builder.receiver.merged(self.piece, outside[0].site.frame, branching)
            outside = [found for found in outside if not self.facts.is_inside(found.site.node, branching)]
        for found in outside:
            self._define(found)

    def _define(self, found: Definition) -> None:
        frame, node = found.site[:2]
        receiver = self.builder.receiver
        if frame.scope not in self.selection.active:
            return  # A helper's own statements run again when it is called again.
        if isinstance(node, ast.arg):
            receiver.parameter(self.piece, frame, node)
        elif unpacked := self.builder.boundaries.unpacked_slot(frame, node):
            call, slot = unpacked
            wire, target = receiver.result(self.piece, frame, call, slot)
            if target is not node:
                # In `a, (b, c) = function()`, an op unpacks the second slot further.
                op = self.steps.op(frame, call, target)
                op.inputs[call] = wire
                self.piece.add(op, frame, found.site.time)
        else:
            self._add_op(frame, node)

    def _add_op(self, frame: Frame, definition: ast.AST) -> None:
        units, statement = self.builder.units, self.facts.statement(definition)
        unit, target = units.of(definition)
        if unit is statement and not (self.builder.ops.is_op(statement) or units.moves_whole(statement)):
            reason = f"{quoted(definition)} is a tensor on some paths only"
            raise self.facts.refusal(definition, reason, "make it a tensor on every path")
        self.choices.check_turn(frame, unit)
        op = self.steps.op(frame, unit, target)
        if self.piece.add(op, frame, self.facts.end_time(frame, target or unit)):
            self._read(frame, op.node, op, unit)
