"""Remove what has been left empty, and keep what removed code did besides building a graph.

    with tf.Session(config=make_config()) as sess:      make_config()
        if verbose:                                     work()
            sess.run(init)
        work()

A function that did nothing but graph work vanishes, with its calls.
"""

import ast

from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, blocks_of, contains, end_position
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import BoundMethod, Class, Instance, Session, atoms, leaves
from migrate_tfdata.files.notebook import SHOW
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import swallows_the_end
from migrate_tfdata.flow.facts import body_of, header_nodes, name_of, quoted
from migrate_tfdata.flow.graph import Arrival, Run
from migrate_tfdata.flow.ops import parallel_pairs
from migrate_tfdata.passes.new_code import carries_values, occupied_statements, written_nodes


def remove_plumbing(builder: Builder) -> None:
    facts, removal = builder.facts, builder.graph.removal
    plumbing = _Plumbing(builder)
    for run in builder.graph.runs:
        if not run.use:
            plumbing.remove_if_idle(run)
    vanishing = [scope for scope in builder.selection.active if plumbing.vanishes(scope)]
    for scope in vanishing:
        assert isinstance(scope.node, FUNCTIONS)
        removal.statements.add(scope.node)
        imports = [read for read in facts.readers.get(scope.node, ()) if isinstance(read, ast.alias)]
        removal.parts.update(imports)
    removal.kept_calls.sort(key=end_position)


class _Plumbing:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.graph, self.removal = builder.graph, builder.graph.removal
        self._written = written_nodes(builder)
        self._occupied = occupied_statements(builder.facts, builder.graph)
        results = [one for one in self.graph.boundaries if one.arrival is Arrival.RETURNED]
        self._returning = {boundary.scope for boundary in results if carries_values(boundary)}
        """The functions that return a stream or a function now."""
        self._rewritten_runs = {
            run.node for run in self.graph.runs if run.use or self.selection.drops_all_plumbing
        }
        self._vanishes: dict[Scope, bool] = {}

    def remove_if_idle(self, run: Run) -> None:
        fetches = self.facts.runs[run.node][0].fetches.node
        parts = fetches.elts if isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
        run.is_idle = self.selection.drops_all_plumbing or self.removal.parts.issuperset(parts)
        if run.is_idle and self._is_thrown_away(run.node):
            self.removal.statements.add(self.facts.statement(run.node))

    def _is_thrown_away(self, run: ast.AST) -> bool:
        parent = self.facts.parent(run)
        if isinstance(parent, ast.Return):
            return parent is body_of(self.facts.scope(run))[-1]
        if isinstance(parent, ast.Call):
            return ast.unparse(parent.func) == SHOW
        return isinstance(parent, ast.Expr)

    # Statements.

    def _clear(self, block: list[ast.stmt]) -> bool:
        """Remove what can go of these statements. Says whether nothing is left."""
        left = [statement for statement in block if not self._clear_statement(statement)]
        return not left

    def _clear_statement(self, statement: ast.stmt) -> bool:
        removed = self.removal.statements
        if statement in removed:
            keeps_calls = self._keep_calls(statement)
            return not keeps_calls and self._occupied.isdisjoint(ast.walk(statement))
        if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            return False
        if self._is_left_without_work(statement):
            removed.add(statement)
            return not self._keep_calls(statement)
        is_empty = self._clear([inner for block in blocks_of(statement) for inner in block])
        parts_with_calls = [part for part in self._dropped_parts(statement) if self._keep_calls(part)]
        if isinstance(statement, ast.With) and self._loses_a_quiet_session(statement):
            self.removal.quiet_ends.add(statement)
        if not self._is_stop_test(statement) and not (is_empty and self._header_can_go(statement)):
            return False
        removed.add(statement)
        return not parts_with_calls and statement not in self._occupied

    def _is_left_without_work(self, statement: ast.stmt) -> bool:
        """For a call of a function that vanishes, and for a last `return` whose values are all gone."""
        if isinstance(statement, ast.Expr):
            return self._callees_vanish(statement.value)
        if not isinstance(statement, ast.Return):
            return False
        scope = self.facts.scope(statement)
        boundary = self.builder.boundaries.of_result(scope)
        are_all_dropped = len(boundary.dropped) == len(boundary.senders.get(statement, [None]))
        return are_all_dropped and scope not in self._returning and statement is body_of(scope)[-1]

    def _loses_a_quiet_session(self, statement: ast.With) -> bool:
        managers = [item.context_expr for item in statement.items if item in self.removal.parts]
        sessions = [session for one in managers for session in atoms(self.facts.value(one), Session)]
        return any(map(swallows_the_end, sessions))

    def _is_stop_test(self, statement: ast.stmt) -> bool:
        """For `if coord.should_stop():`, which never holds."""
        return (
            isinstance(statement, ast.If)
            and statement.test in self.removal.stop_tests
            and not statement.orelse
        )

    def _header_can_go(self, statement: ast.stmt) -> bool:
        if not isinstance(statement, (ast.If, ast.For, ast.With, ast.Try)):
            return False
        parts = self.removal.parts
        header = [node for node in header_nodes(statement) if parts.isdisjoint(self.facts.ancestors(node))]
        reads = [read for node in header for read in self.facts.readers.get(node, ())]
        reads_outside = [read for read in reads if not self.facts.is_inside(read, statement)]
        return all(map(self.selection.is_gone_node, reads_outside)) and self.facts.effects.isdisjoint(header)

    def _dropped_parts(self, statement: ast.stmt) -> list[ast.AST]:
        """What goes of a statement that may stay."""
        parts = self.removal.parts
        dropped: set[ast.AST | None] = {
            value for target, value in parallel_pairs(statement) if target in parts
        }
        for boundary in self.graph.boundaries:
            for sender, slots in boundary.senders.items():
                if contains(statement, sender) and self.facts.statement(sender) is statement:
                    dropped.update(slots[slot] for slot in boundary.dropped)
        return [
            node
            for node in header_nodes(statement)
            if node in dropped or node in self._rewritten_runs or self._is_dropped_item(node)
        ]

    def _is_dropped_item(self, node: ast.AST) -> bool:
        if node not in self.removal.parts:
            return False
        return isinstance(node, ast.withitem) or isinstance(self.facts.parent(node), ast.Dict)

    # Calls inside code that goes.

    def _keep_calls(self, gone: ast.AST) -> bool:
        """Give the calls that did more than build a graph statements of their own. Says if there are any."""
        has_calls = False
        pending = [gone]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Call) and self._is_still_needed(node):
                self._keep_call(node, gone)
                has_calls = True
                pending += self._dropped_arguments(node)
            elif not isinstance(node, FUNCTIONS):
                pending += ast.iter_child_nodes(node)
        return has_calls

    def _is_still_needed(self, call: ast.Call) -> bool:
        facts = self.facts
        if call in self._written or call in facts.runs:
            return False
        if self.selection.calls_active(call):
            return not self._callees_vanish(call)
        if call not in facts.effects:
            return False
        handles_graph_values = any(map(self.selection.is_gone_node, ast.walk(call)))
        if handles_graph_values and facts.callees(call):
            reason = f"{quoted(call)} does more than build ops, and no run needs its result"
            raise facts.refusal(call, reason, "delete that call, or keep its effects apart from its ops")
        return not handles_graph_values

    def _keep_call(self, call: ast.Call, gone: ast.AST) -> None:
        is_in_inner_block = isinstance(gone, ast.stmt) and self.facts.statement(call) is not gone
        if is_in_inner_block or not self.facts.is_unconditional(call):
            reason = f"{quoted(call)} has effects, and stands inside graph code"
            raise self.facts.refusal(call, reason, "give that call a statement of its own")
        if call not in self.removal.kept_calls:
            self.removal.kept_calls.append(call)

    def _dropped_arguments(self, call: ast.Call) -> list[ast.AST]:
        boundaries = (one for one in self.graph.boundaries if call in one.senders)
        return [node for one in boundaries for slot in one.dropped if (node := one.senders[call][slot])]

    # Functions.

    def vanishes(self, scope: Scope) -> bool:
        """Clear a function or a module. Says whether it is a function that can go with its calls."""
        if scope not in self._vanishes:
            # A function that calls itself stays.
            self._vanishes[scope] = False
            body = body_of(scope)
            if isinstance(scope.node, FUNCTIONS):
                code = body[1:] if ast.get_docstring(scope.node) and len(body) > 1 else body
                self._vanishes[scope] = self._clear(code) and self._all_calls_can_go(scope)
            else:
                self._clear(body)
        return self._vanishes[scope]

    def _callees_vanish(self, call: ast.AST) -> bool:
        scopes = {callee.scope for callee in self.facts.callees(call)}
        return bool(scopes) and all(one in self.selection.active and self.vanishes(one) for one in scopes)

    def _all_calls_can_go(self, scope: Scope) -> bool:
        calls = self.facts.frames[scope]
        if scope in self._returning or name_of(scope).startswith("__") or not all(map(self._can_go, calls)):
            return False
        is_in_class = scope.parent and isinstance(scope.parent.node, ast.ClassDef)
        owner = calls[0].closure.receiver if calls[0].closure and is_in_class else None
        return not isinstance(owner, Class) or self._are_all_callers_seen(scope, owner)

    def _can_go(self, frame: Frame) -> bool:
        if not (frame.is_direct and frame.call and frame.function) or frame.function.escapes:
            return False
        return isinstance(self.facts.parent(frame.call), ast.Expr) or self.selection.is_gone_node(frame.call)

    def _are_all_callers_seen(self, method: Scope, owner: Class) -> bool:
        """A method may override another, share its calls with one, or be called from out of sight."""
        if atoms(owner.bases, Class):
            return False
        escaped = [value for frame in self.facts.trace.frames for value in frame.escapes.values()]
        if any(owner in one.cls.lineage() for value in escaped for one in atoms(leaves(value), Instance)):
            return False
        for node, value in self.facts.values.items():
            if isinstance(node, ast.Attribute) and node.attr == name_of(method):
                others = [
                    one
                    for one in value
                    if not (isinstance(one, BoundMethod) and one.function.scope is method)
                ]
                if not all(self.selection.is_gone((one,)) for one in others):
                    return False
        return True
