"""The backward slice of a use: the takes, feeds and ops that its values are made of."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope
from migrate_tfdata.analysis.trace import Definition, Frame, Site
from migrate_tfdata.analysis.values import (
    NONE,
    DataIterator,
    Dequeue,
    Placeholder,
    Pull,
    Risk,
    Source,
    Value,
    certain_sources,
    join,
    risks_of,
    sources_of,
)
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.facts import Facts, quoted
from migrate_tfdata.flow.graph import Feed, Op, Reading, Step, Take, Use, Wire
from migrate_tfdata.flow.selection import has_whole_batches, origins_of, placeholder_in

if TYPE_CHECKING:
    from migrate_tfdata.flow.build import Builder
    from migrate_tfdata.flow.streams import Holding

ONE_TENSOR = "give each run one fixed set of tensors"
Result = ast.expr | Sequence[Definition]
"""An expression, or a variable as these definitions leave it."""


class Slice:
    """What one chain of calls shows of a use. `Builder.use` makes sure that all chains show the same."""

    def __init__(self, builder: Builder, frame: Frame, node: ast.AST, results: Sequence[Result]) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.frame, self.node = frame, node
        self.use = Use(node, frame.scope, [])
        self.holdings: dict[Take, Holding | DataIterator] = {}
        """A take from a string handle has only that iterator, until its run says whose handle is fed."""
        self.placeholders: dict[Feed, Placeholder] = {}
        self.frames: dict[Scope, Frame] = {}
        self.values: list[Value] = []
        self.elements: dict[Take, Value] = {}
        self.taken: dict[Take, Source] = {}
        self._times: dict[Step, tuple[int, int]] = {}
        self.received_risks: frozenset[Risk] = frozenset()
        for result in results:
            self._add_result(result)
        self.value = join(*self.values)
        self.use.risks = risks_of(self.value)
        self.use.has_whole_batches = has_whole_batches(self.value)
        for take, holding in self.holdings.items():
            held = builder.made(holding) if isinstance(holding, DataIterator) else holding
            route = builder.routes.between(self.frames[take.scope], held.frame, take.node)
            take.reading = Reading(held.stream, route) if route else None
        self._merge_takes()
        self.use.steps = sorted(self._times, key=self._times.__getitem__)
        for scope, maker in self.frames.items():
            self.use.routes[scope] = builder.routes.between(frame, maker, node)

    def _merge_takes(self) -> None:
        """An element that arrives in several ways, such as an attribute and an argument, is taken once."""
        same: dict[object, list[Take]] = {}
        for take, holding in self.holdings.items():
            mapped_by = None if isinstance(holding, DataIterator) else holding.stream.mapped_by
            same.setdefault((self.taken[take], mapped_by), []).append(take)
        for takes in (takes for takes in same.values() if len(takes) > 1):
            nearest = max(takes, key=lambda take: take.scope is self.frame.scope)
            merged, *copies = self.builder.merged(takes, nearest)
            assert isinstance(merged, Take)
            self._times[merged] = (min(self._times[take] for take in takes)[0], -1)
            self.holdings[merged], self.elements[merged], self.taken[merged] = (
                self.holdings[nearest],
                self.elements[nearest],
                self.taken[nearest],
            )
            for take, copy in zip(takes, copies, strict=True):
                self._times[copy] = self._times.pop(take)
                del self.holdings[take]

    def _add_result(self, result: Result) -> None:
        if isinstance(result, ast.expr):
            self.use.results.append(result)
            self.values.append(self.frame.values.get(result, ()))
            self._read(self.frame, result, self.use, result)
        else:
            self.values.append(join(*(found.value for found in result)))
            self.use.results.append(self.builder.wire(result[0]))
            for found in result:
                self._define(found)

    def add(self, step: Step, frame: Frame, time: int) -> bool:
        """Says whether the step is new here. Steps of one statement come in the order of their needs."""
        if self.frames.setdefault(frame.scope, frame) is not frame and not isinstance(step, Feed):
            reason = "this run combines the tensors of two calls of one function"
            raise self.facts.refusal(self.node, reason, "combine the datasets first, with `zip`")
        if step in self._times:
            return False
        self._times[step] = (time, len(self._times))
        return True

    # Expressions.

    def _read(self, frame: Frame, node: ast.AST, user: Op | Use, unit: ast.AST) -> None:
        if node in user.omitted:
            return
        value = frame.values.get(node, ())
        is_stored = isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store)
        if is_stored and node not in frame.reaching:
            return
        if value and all(map(self.selection.is_plumbing_atom, value)):
            user.omitted.add(node)
        elif wire := self._wire_for(frame, node, unit):
            if user.inputs.setdefault(node, wire) is not wire:
                reason = f"{quoted(node)} stands for other tensors in each call of its function"
                raise self.facts.refusal(node, reason, ONE_TENSOR)
        else:
            for inner in self._frames_for(frame, node):
                for child in ast.iter_child_nodes(node):
                    self._read(inner, child, user, unit)

    def _frames_for(self, frame: Frame, node: ast.AST) -> list[Frame]:
        """The body of a `def` that moves is known from the calls that TensorFlow made of it."""
        if not isinstance(node, FUNCTIONS):
            return [frame]
        scope = frame.module.syntax.scopes.by_node[node]
        return [inner for inner in self.facts.frames.get(scope, ()) if inner.closure is frame]

    def _wire_for(self, frame: Frame, node: ast.AST, unit: ast.AST) -> Wire | None:
        selection, value = self.selection, frame.values.get(node, ())
        placeholder = placeholder_in(value)
        if (
            selection.is_kept(value)
            and frame.ops.isdisjoint(ast.walk(node))
            and not self._is_local(frame, node, unit)
        ):
            feed = self.builder.graph_feed(node)
            self._times.setdefault(feed, (0, len(self._times)))
            return feed.outputs[0]
        if (
            placeholder
            and selection.has(placeholder)
            and (node not in frame.effects or selection.calls_active(node))
        ):
            return self.feed(placeholder).outputs[0]
        if source := self.builder.source_taken_at(frame, node):
            return self._take(frame, node, source)
        if selection.active_callees(frame, node) and selection.is_lazy(value):
            self._require_unconditional(node, unit)
            return self.builder.boundaries.receive_result(self, frame, node)
        if selection.is_entry(frame, node) and selection.is_lazy(value):
            return self._entry(frame, node)
        if node in frame.reaching:
            return self._variable(frame, node, unit)
        return None

    def _entry(self, frame: Frame, read: ast.AST) -> Wire:
        assert isinstance(read, ast.Subscript) and isinstance(read.slice, ast.Constant)
        (record,) = frame.values[read.value]
        home, display = self.selection.records[record]
        op = self.builder.entry(home, display, read.slice.value)
        if self.add(op, home, self.builder.end_time(home, self.facts.statement(display), None)):
            self._read(home, op.node, op, op.node)
        return op.outputs[0]

    def _is_local(self, frame: Frame, node: ast.AST, unit: ast.AST) -> bool:
        return any(
            self._is_inline(found, unit) for part in ast.walk(node) for found in frame.reaching.get(part, ())
        )

    def feed(self, placeholder: Placeholder) -> Feed:
        feed = self.builder.feed(placeholder)
        is_one = self.placeholders.setdefault(feed, placeholder) is placeholder
        if not is_one or self.builder.is_made_in_finished_loop(placeholder.site, self.frame, self.node):
            reason = "this needs several placeholders that one line makes"
            raise self.facts.refusal(self.node, reason, "make each placeholder on a line of its own")
        self._times.setdefault(feed, (0, placeholder.site.time))
        return feed

    def _take(self, frame: Frame, node: ast.AST, source: Pull | Dequeue) -> Wire:
        self._require_unconditional(node, node)
        if self.builder.is_made_in_finished_loop(source.site, self.frame, self.node):
            reason = "this takes an element for each turn of a loop that has ended"
            raise self.facts.refusal(node, reason, "batch the dataset instead")
        take = self.builder.take(node, source)
        self.add(take, frame, source.site.time)
        self.holdings[take] = self.builder.streams.taken_from(frame, node, source)
        self.elements[take], self.taken[take] = self.builder.element_of(source), source
        return take.outputs[0]

    def _require_unconditional(self, node: ast.AST, unit: ast.AST) -> None:
        """Inside the run's own arguments, it is enough that nothing up to the run makes it conditional."""
        for outer in self.facts.ancestors(node):
            if outer is self.node or isinstance(outer, ast.stmt):
                return
            is_repeated = isinstance(outer, (ast.Lambda, ast.ListComp, ast.DictComp, ast.GeneratorExp))
            if (is_repeated and outer not in self.facts.thread_lists) or isinstance(
                outer, (ast.IfExp, ast.BoolOp)
            ):
                reason = (
                    f"{quoted(node)} takes an element inside an expression that may run any number of times"
                )
                raise self.facts.refusal(node, reason, "take the element in a statement of its own")

    # Variables.

    def _variable(self, frame: Frame, node: ast.AST, unit: ast.AST) -> Wire | None:
        definitions = [self._at_its_call(found) for found in frame.reaching[node] if found.value != NONE]
        bindings = [found for found in definitions if found.variable]
        if not bindings or not any(map(self._is_made_by_op, definitions)):
            return None
        variable = bindings[0].variable
        if any(found.variable != variable for found in bindings):
            raise self.facts.refusal(node, f"{quoted(node)} is one of several tensors", ONE_TENSOR)
        if isinstance(alias := bindings[0].site.node, ast.alias) and len(bindings) == 1:
            wire = self._variable(bindings[0].site.frame, alias, unit)
            definitions = [found for found in definitions if not found.variable]
            self.use.imports.update({alias: wire} if wire else {})
        elif all(self.facts.is_inside(found.site.node, unit) for found in bindings) and self._is_inline(
            bindings[0], unit
        ):
            return None
        else:
            wire = self.builder.wire(bindings[0])
        bound_at = min(found.site.time for found in bindings)
        needed = [found for found in definitions if found.site.time >= bound_at]
        outside = [
            found
            for found in needed
            if not self.facts.is_inside(found.site.node, unit)
            or found.site.frame is not frame
            and found.site.frame not in frame.closures()
            and not self._is_inline(found, unit)
        ]
        self._check_order(frame, node, unit, needed, outside)
        if (branching := self._branching(frame, node, needed)) and outside:
            self.builder.boundaries.receive_merged(self, outside[0].site.frame, branching)
            outside = [found for found in outside if not self.facts.is_inside(found.site.node, branching)]
        for found in outside:
            self._define(found)
        return wire

    def _is_inline(self, found: Definition, unit: ast.AST) -> bool:
        """It belongs to a comprehension, a lambda or a `def` inside the code that moves."""
        scope = found.variable.scope if found.variable else None
        return (
            scope is not None
            and not isinstance(scope.node, ast.Module)
            and self.facts.is_inside(scope.node, unit)
        )

    def _is_made_by_op(self, found: Definition) -> bool:
        if self.selection.is_lazy(found.value):
            return True
        statement = self.facts.statement(found.site.node)
        is_assigned = isinstance(statement, ast.Assign) and found.site.frame.scope in self.selection.active
        return is_assigned and self.builder.ops.is_op(statement)

    def _at_its_call(self, found: Definition) -> Definition:
        """A helper that changes a container is called again as a whole."""
        site = found.site
        while not found.variable and site.frame.scope not in self.selection.active:
            if not (site.frame.caller and site.frame.call):
                return found
            site = site._replace(frame=site.frame.caller, node=site.frame.call)
        return found if site is found.site else Definition(site, None, found.value)

    def _check_order(
        self, frame: Frame, node: ast.AST, unit: ast.AST, needed: list[Definition], outside: list[Definition]
    ) -> None:
        now = self.facts.site(frame, node).time
        for found in needed:
            is_own = found.site.frame is frame and self.facts.is_inside(found.site.node, unit)
            is_cyclic = (
                is_own and found.variable and not isinstance(unit, (ast.For, ast.If, ast.With, *FUNCTIONS))
            )
            is_called_here = frame in found.site.frame.callers() and found.site.frame is not frame
            is_later = (
                found in outside
                and found.site.time > now
                and not is_called_here
                and not isinstance(node, ast.alias)
            )
            if (is_later or (is_cyclic and not self._is_inline(found, unit))) and not isinstance(
                found.site.node, ast.arg
            ):
                reason = f"{quoted(node)} may come from an earlier turn of the loop"
                raise self.facts.refusal(node, reason, "build the tensors once, in front of the loop")
        for found in outside:
            scope = found.variable.scope if found.variable else None
            is_loop_variable = isinstance(self.facts.statement(found.site.node), (ast.For, ast.With))
            is_moved = self.builder.ops.unit(found.site.node)[0] is not self.facts.statement(found.site.node)
            is_whole = is_loop_variable and self.builder.ops.moves_whole(
                self.facts.statement(found.site.node)
            )
            if (scope and scope.block is not scope) or (is_loop_variable and not (is_moved or is_whole)):
                reason = f"{quoted(node)} is one of several tensors, chosen at run time"
                raise self.facts.refusal(node, reason, ONE_TENSOR)

    def _branching(self, frame: Frame, read: ast.AST, definitions: list[Definition]) -> ast.If | None:
        """The `if` that decides which of several definitions holds, where it cannot move with them."""
        if len(definitions) < 2:
            return None
        deciding: dict[ast.AST, None] = {}
        for found in definitions:
            is_parameter = isinstance(found.site.node, ast.arg)
            unit = found.site.node if is_parameter else self.builder.ops.unit(found.site.node)[0]
            home = found.site.frame
            here = home.call_towards(Site(self.frame, self.node, 0, ())) or (read if home is frame else None)
            around = [
                one
                for one in self.facts.ancestors(unit)
                if isinstance(one, (ast.If, ast.For, ast.While, ast.Try))
            ]
            open_blocks = [one for one in around if not (here and self.facts.is_inside(here, one))]
            open_blocks = [
                one for one in open_blocks if not (home is frame and self.facts.is_inside(read, one))
            ]
            deciding.update(dict.fromkeys(open_blocks[-1:]))
            if found.variable and home is not definitions[0].site.frame:
                deciding[home.scope.node] = None
        if not deciding:
            return None
        branching, *others = deciding
        bindings = (found for found in definitions if found.variable)
        if (
            others
            or not isinstance(branching, ast.If)
            or not all(self.facts.is_inside(one.site.node, branching) for one in bindings)
        ):
            reason = f"which tensor {quoted(read)} is depends on code that does more than build ops"
            raise self.facts.refusal(
                read, reason, "keep the choice between the tensors apart from the other code"
            )
        return branching

    def _define(self, found: Definition) -> None:
        frame, node = found.site[:2]
        if frame.scope not in self.selection.active:
            return  # A helper's own statements run again when it is called again.
        if isinstance(node, ast.arg):
            self.builder.boundaries.receive_parameter(self, frame, node)
            return
        if unpacked := self.builder.boundaries.unpacked_slot(frame, node):
            call, slot = unpacked
            wire, target = self.builder.boundaries.receive_slot(self, frame, call, slot)
            if target is not node:
                op = self.builder.op(frame, call, target)
                op.inputs[call] = wire
                self.add(op, frame, found.site.time)
            return
        unit, target = self.builder.ops.unit(node)
        if unit is self.facts.statement(node) and not self.builder.is_op_statement(unit):
            reason = f"{quoted(node)} is a tensor on some paths only"
            raise self.facts.refusal(node, reason, "make it a tensor on every path")
        self._check_turn(frame, unit)
        op = self.builder.op(frame, unit, target)
        if self.add(op, frame, self.builder.end_time(frame, unit, target)):
            self._read(frame, op.node, op, unit)

    def _check_turn(self, frame: Frame, unit: ast.AST) -> None:
        """What a loop builds on some turns only may be from an earlier turn when it is used."""
        here = frame.call_towards(Site(self.frame, self.node, 0, ()))
        is_optional = False
        for outer in self.facts.ancestors(unit):
            holds_use = here is not None and self.facts.is_inside(here, outer)
            is_optional |= isinstance(outer, ast.If) and not holds_use
            if is_optional and holds_use and isinstance(outer, (ast.For, ast.While)):
                reason = "this tensor may come from an earlier turn of the loop"
                raise self.facts.refusal(unit, reason, "build the tensors once, in front of the loop")

    # The check.

    def check_roots(self) -> None:
        """Statements are coarser than ops. They must take the very elements that the ops took."""
        needed = sources_of(self.value)
        taken, certain = set(origins_of(needed)), set(origins_of(certain_sources(self.value)))
        for take, holding in self.holdings.items():
            origins = {holding} if isinstance(holding, DataIterator) else set(holding.origins)
            is_choice = not isinstance(holding, DataIterator) and holding.is_choice
            if origins.isdisjoint(taken):
                reason = "the statements that build this also take an element that it does not need"
                raise self.facts.refusal(
                    self.node, reason, "keep each iterator's tensors in variables of their own"
                )
            if origins.isdisjoint(certain) and not is_choice:
                reason = "whether this takes an element is known only at run time"
                raise self.facts.refusal(self.node, reason, ONE_TENSOR)
        pulls = [source for source in needed if isinstance(source, (Pull, Dequeue))]
        if len(self.holdings) > len(pulls):
            reason = "the statements that build this also take an element that it does not need"
            raise self.facts.refusal(
                self.node, reason, "keep each element's tensors in variables of their own"
            )
        for node in self.use.needless(self.received_risks):
            raise needless_op(self.facts, node)


def needless_op(facts: Facts, node: ast.AST) -> RefusalError:
    reason = f"{quoted(node)} may fail or has effects, and would be computed for runs that never asked for it"
    return facts.refusal(node, reason, "move that op to the code that runs it")
