"""Remove what has been left empty, and keep what removed code did besides building a graph.

with tf.Session(config=make_config()) as sess:      make_config()
    if verbose:                                     work()
        sess.run(init)
    work()
"""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, blocks_of, contains, end_position
from migrate_tfdata.analysis.values import BoundMethod, Class, Instance, Session, atoms, leaves
from migrate_tfdata.files.notebook import SHOW
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import swallows_the_end
from migrate_tfdata.flow.facts import body_of, header_nodes, name_of, quoted
from migrate_tfdata.flow.graph import Arrival, Op
from migrate_tfdata.flow.ops import parallel_pairs
from migrate_tfdata.passes.operands import Operands


def remove_plumbing(builder: Builder) -> None:
    _Plumbing(builder).run()


class _Plumbing:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.graph, self.removal = builder.graph, builder.graph.removal
        self.written: set[ast.AST] = set()
        """The expressions that the new code has somewhere."""
        self.occupied: set[ast.AST] = set()
        """The statements beside which new code stands."""
        self._vanishes: dict[Scope, bool] = {}
        self._carrying: set[ast.AST] = set()

    def run(self) -> None:
        self._note_new_code()
        for scope in self.selection.active:
            self.vanishes(scope)
        for scope in (scope for scope in self.selection.active if self._vanishes[scope]):
            assert isinstance(scope.node, ast.stmt)
            self.removal.statements.add(scope.node)
            readers = self.facts.readers.get(scope.node, ())
            self.removal.parts.update(read for read in readers if isinstance(read, ast.alias))
        self.removal.kept_calls.sort(key=end_position)

    def _note_new_code(self) -> None:
        graph, operands, statement = self.graph, Operands(self.selection), self.facts.statement
        uses = [*graph.uses(), *(function.use for function in graph.functions)]
        code = [(step.node, step) for use in uses for step in use.steps if isinstance(step, Op)]
        results = [(result, use) for use in uses for result in use.results if isinstance(result, ast.expr)]
        for node, user in (*code, *results):
            self.written.update(operands.plain_parts(node, user))
        others = [fed.node for run in graph.runs for fed in run.fed.values()]
        others += [start.dataset for run in graph.runs for start in run.starts]
        others += [pipeline.dataset for pipeline in graph.pipelines() if not pipeline.builder]
        self.written.update(part for node in others if node for part in ast.walk(node))
        for node, pipeline in (
            *graph.replacements.items(),
            *(pair for one in graph.streams for pair in one.datasets.items()),
        ):
            arguments = (
                (one.node for name, one in pipeline.queue.arguments.items() if not name.startswith("tensors"))
                if pipeline.queue
                else ()
            )
            self.written.update(part for one in arguments if one for part in ast.walk(one))
            self.written.update(ast.walk(node.func) if pipeline.queue and isinstance(node, ast.Call) else ())
        self.occupied.update(
            statement(call) for one in graph.streams if not one.variable for call in one.datasets
        )
        self.occupied.update(
            statement(one.node)
            for one in (*graph.functions, *graph.starts)
            if not isinstance(one.node, ast.arg)
        )
        self.occupied.update(statement(one.node) for one in graph.specs if isinstance(one, Op))
        self.occupied.update(statement(run.node) for run in graph.runs if run.starts)
        self.occupied.update(self.removal.stop_requests, (statement(use.place) for use in uses if use.place))
        for boundary in graph.boundaries:
            if boundary.handovers or any(crossing.received for crossing in boundary.crossings):
                self._carrying.update(
                    [boundary.scope.node, *boundary.receivers] if boundary.arrival is Arrival.RETURNED else []
                )
                self.occupied.update(boundary.senders if boundary.arrival is Arrival.MERGED else ())
        for run in (run for run in graph.runs if not run.use):
            fetches = self.facts.runs[run.node][0].fetches.node
            parts = fetches.elts if isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
            run.is_idle = self.selection.drops_all_plumbing or all(
                part in self.removal.parts for part in parts
            )
            if run.is_idle and self._is_thrown_away(run.node):
                self.removal.statements.add(statement(run.node))

    def _is_thrown_away(self, run: ast.AST) -> bool:
        parent = self.facts.parent(run)
        is_last = isinstance(parent, ast.Return) and parent is body_of(self.facts.scope(run))[-1]
        return (
            is_last
            or isinstance(parent, ast.Expr)
            or (isinstance(parent, ast.Call) and ast.unparse(parent.func) == SHOW)
        )

    def vanishes(self, scope: Scope) -> bool:
        """Clear a function. Says whether it did nothing but graph work, so that it can go with its calls."""
        if scope not in self._vanishes:
            self._vanishes[scope] = False
            body = body_of(scope)
            is_empty = self._clear(
                body[1:]
                if isinstance(scope.node, FUNCTIONS) and ast.get_docstring(scope.node) and len(body) > 1
                else body
            )
            self._vanishes[scope] = (
                is_empty and isinstance(scope.node, FUNCTIONS) and self._all_calls_can_go(scope)
            )
        return self._vanishes[scope]

    def _clear(self, block: list[ast.stmt]) -> bool:
        """Says whether nothing is left of the statements."""
        return all([self._clear_statement(statement) for statement in block])  # noqa: C419  (each is visited)

    def _clear_statement(self, statement: ast.stmt) -> bool:
        removed = self.removal.statements
        if statement in removed:
            return not self._keep_calls(statement) and not self.occupied.intersection(ast.walk(statement))
        if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            return False
        if isinstance(statement, ast.Expr) and self._calls_vanish(statement.value):
            removed.add(statement)
            return not self._keep_calls(statement)
        if isinstance(statement, ast.Return) and self._returns_nothing_now(statement):
            return not self._keep_calls(statement)
        is_empty = all([self._clear(block) for block in blocks_of(statement)])  # noqa: C419
        kept = [self._keep_calls(part) for part in self._dropped_parts(statement)]
        if isinstance(statement, ast.With):
            sessions = (
                one
                for item in statement.items
                if item in self.removal.parts
                for one in atoms(self.facts.value(item.context_expr), Session)
            )
            self.removal.quiet_ends.update([statement] if any(map(swallows_the_end, sessions)) else [])
        is_stop_test = (
            isinstance(statement, ast.If)
            and statement.test in self.removal.stop_tests
            and not statement.orelse
        )
        if is_stop_test or (
            is_empty
            and isinstance(statement, (ast.If, ast.For, ast.With, ast.Try))
            and self._header_can_go(statement)
        ):
            removed.add(statement)
        return statement in removed and not any(kept) and statement not in self.occupied

    def _dropped_parts(self, statement: ast.stmt) -> list[ast.AST]:
        slots = {
            slots[slot]
            for boundary in self.graph.boundaries
            for sender, slots in boundary.senders.items()
            if contains(statement, sender) and self.facts.statement(sender) is statement
            for slot in boundary.dropped
        }
        runs = (
            {run.node for run in self.graph.runs if run.use or self.selection.drops_all_plumbing}
            if self.graph.runs
            else set()
        )
        nodes = header_nodes(statement)
        values = {value for target, value in parallel_pairs(statement) if target in self.removal.parts}
        return [
            node
            for node in nodes
            if node in slots
            or node in runs
            or node in values
            or (
                node in self.removal.parts
                and (isinstance(node, ast.withitem) or isinstance(self.facts.parent(node), ast.Dict))
            )
        ]

    def _returns_nothing_now(self, statement: ast.Return) -> bool:
        scope = self.facts.scope(statement)
        boundary = self.builder.boundaries.of_result(scope)
        is_bare = (
            len(boundary.dropped) == len(boundary.senders.get(statement, [None]))
            and scope.node not in self._carrying
        )
        if is_bare and statement is body_of(scope)[-1]:
            self.removal.statements.add(statement)
        return statement in self.removal.statements

    def _header_can_go(self, statement: ast.stmt) -> bool:
        header = [
            node
            for node in header_nodes(statement)
            if not any(one in self.removal.parts for one in self.facts.ancestors(node))
        ]
        readers = (read for node in header for read in self.facts.readers.get(node, ()))
        is_read = any(
            not self.facts.is_inside(read, statement) and not self.selection.is_gone_node(read)
            for read in readers
        )
        return not is_read and self.facts.effects.isdisjoint(header)

    def _keep_calls(self, gone: ast.AST) -> bool:
        """Calls inside dropped code that did more than build a graph get statements of their own."""
        facts, found = self.facts, False
        pending = [gone]
        while pending:
            node = pending.pop()
            is_call = isinstance(node, ast.Call) and node not in self.written and node not in facts.runs
            is_active = is_call and self.selection.calls_active(node) and not self._calls_vanish(node)
            is_effect = (
                is_call
                and node in facts.effects
                and not self.selection.calls_active(node)
                and not any(map(self.selection.is_gone_node, ast.walk(node)))
            )
            if is_active or is_effect:
                if not facts.is_unconditional(node) or (
                    facts.statement(node) is not gone and isinstance(gone, ast.stmt)
                ):
                    reason = f"{quoted(node)} has effects, and stands inside graph code"
                    raise facts.refusal(node, reason, "give that call a statement of its own")
                assert isinstance(node, ast.Call)
                self.removal.kept_calls += [] if node in self.removal.kept_calls else [node]
                found = True
                pending += self._dropped_arguments(node)
            elif (
                is_call
                and node in facts.effects
                and facts.callees(node)
                and not self.selection.calls_active(node)
            ):
                reason = f"{quoted(node)} does more than build ops, and no run needs its result"
                raise facts.refusal(node, reason, "delete that call, or keep its effects apart from its ops")
            elif not isinstance(node, FUNCTIONS):
                pending += ast.iter_child_nodes(node)
        return found

    def _dropped_arguments(self, call: ast.Call) -> list[ast.AST]:
        boundaries = (one for one in self.graph.boundaries if call in one.senders)
        return [node for one in boundaries for slot in one.dropped if (node := one.senders[call][slot])]

    def _calls_vanish(self, call: ast.AST) -> bool:
        scopes = {callee.scope for callee in self.facts.callees(call)}
        return bool(scopes) and all(
            scope in self.selection.active and self.vanishes(scope) for scope in scopes
        )

    def _all_calls_can_go(self, scope: Scope) -> bool:
        frames, name = self.facts.frames[scope], name_of(scope)
        for frame in frames:
            if (
                not (frame.is_direct and frame.call and frame.function)
                or frame.function.escapes
                or name.startswith("__")
            ):
                return False
            if not isinstance(self.facts.parent(frame.call), ast.Expr) and not self.selection.is_gone_node(
                frame.call
            ):
                return False
        cls = (
            frames[0].closure.receiver
            if frames[0].closure and scope.parent and isinstance(scope.parent.node, ast.ClassDef)
            else None
        )
        if scope.node in self._carrying or not isinstance(cls, Class):
            return scope.node not in self._carrying
        escaped = (
            one
            for frame in self.facts.trace.frames
            for value in frame.escapes.values()
            for one in atoms(leaves(value), Instance)
        )
        named = (
            atom
            for node, value in self.facts.values.items()
            if isinstance(node, ast.Attribute) and node.attr == name
            for atom in value
        )
        is_only_one = all(
            (isinstance(atom, BoundMethod) and atom.function.scope is scope)
            or self.selection.is_gone((atom,))
            for atom in named
        )
        return (
            is_only_one
            and not atoms(cls.bases, Class)
            and not any(cls in one.cls.lineage() for one in escaped)
        )
