"""The code that is neither an op nor a use. It may look at a graph value, and must do nothing else with one."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of
from migrate_tfdata.analysis.values import DataIterator, Method, Plumbing, Session, atoms
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import body_of, quoted, word_of
from migrate_tfdata.flow.graph import Arrival
from migrate_tfdata.flow.ops import parallel_pairs
from migrate_tfdata.flow.slices import Slice

_ONLY_RUN_IT = "use sessions and graph tensors only in calls of `run`"
_STRUCTURE = ("element_spec", "output_classes", "output_shapes", "output_types")


class Remains:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.graph, self.removal = builder.graph, builder.graph.removal
        self._rewritten: set[ast.AST] = set()
        self._fed: list[ast.AST] = []
        self._unpacked: set[ast.AST] = set()

    def settle(self) -> None:
        self._note_rewritten()
        for scope in self.selection.active:
            self._block(body_of(scope))
        for value in self._fed:
            self._rewritten.discard(value)
            self._expression(value)
        self._check_escapes()

    def _note_rewritten(self) -> None:
        graph, rewritten = self.graph, self._rewritten
        for run in graph.runs:
            if self.selection.drops_all_plumbing or run.use:
                rewritten.update([run.node.func, *run.node.args, *run.node.keywords])
            else:
                rewritten.update(self._initializers_in(run.node))
            self._fed += (fed.node for fed in run.fed.values() if fed.node)
        for boundary in graph.boundaries:
            for slots in (*boundary.senders.values(), *boundary.receivers.values()):
                rewritten.update(node for slot in boundary.dropped if (node := slots[slot]))
            if boundary.arrival is Arrival.RETURNED and boundary.dropped:
                self._unpacked.update(call for call, slots in boundary.receivers.items() if slots != [call])
        for _, record in self.selection.records.values():
            self.removal.parts.update(filter(self.selection.is_gone_node, record.values))
            rewritten.update(self.removal.parts.intersection(record.values))
        for use in graph.uses():
            rewritten.update(result for result in use.results if isinstance(result, ast.expr))
        for call in graph.keras_calls:
            rewritten.update([*call.arguments, *call.dropped, *call.wired])
        for stream in graph.streams:
            rewritten.update(stream.datasets if stream in graph.fed_to_graph else ())
        rewritten.update([*graph.feed_keys, *graph.replacements, *graph.structures, *graph.rewritten])

    def _initializers_in(self, run: ast.Call) -> Iterator[ast.AST]:
        """In a run that stays, only the initializers of the iterators that leave are rewritten."""
        for call in self.facts.runs[run]:
            fetches = call.fetches.node
            parts = fetches.elts if isinstance(fetches, (ast.List, ast.Tuple)) else [fetches]
            for part in (part for part in parts if part and self.builder.starts_selected_iterator(part)):
                self.removal.parts.add(part)
                yield part
            if call.feed and call.feed.node and all(part in self.removal.parts for part in parts):
                yield call.feed.node

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in () if statements[0] in self.selection.graph_branches else statements:
            if self._goes(statement):
                self.removal.statements.add(statement)
            elif isinstance(statement, ast.ImportFrom):
                self.removal.parts.update(filter(self.selection.is_gone_definition, statement.names))
            elif not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                self._header(statement)
                for block in filter(None, blocks_of(statement)):
                    self._block(block)

    def _goes(self, statement: ast.stmt) -> bool:
        facts, selection, ops = self.facts, self.selection, self.builder.ops
        if isinstance(statement, FUNCTIONS):
            return ops.is_op(statement)
        if ops.moves(statement):
            return ops.moves_whole(statement)
        if isinstance(statement, ast.Expr):
            call = statement.value
            is_idle = (
                call not in facts.runs and not selection.calls_active(call) and selection.is_gone_node(call)
            )
            return (
                is_idle
                or ops.is_op(statement)
                or selection.is_gone(facts.defined_value(call))
                or self._is_stop_request(call)
            )
        if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Delete)):
            return False
        if isinstance(statement, ast.Assign) and statement.value in self._unpacked:
            return False
        targets = statement.targets if isinstance(statement, (ast.Assign, ast.Delete)) else [statement.target]
        bound = [part for target in targets for part in _bound_parts(target)]
        if isinstance(statement, ast.Delete):
            gone = [
                one for one in targets if selection.is_gone_node(one) or selection.is_gone_definition(one)
            ]
            self.removal.parts.update(gone)
            self._rewritten.update(gone)
            return gone == targets
        if all(map(selection.is_gone_definition, bound)) or (ops.is_op(statement) and len(bound) == 1):
            return True
        for target, value in parallel_pairs(statement):
            if all(map(selection.is_gone_definition, _bound_parts(target))):
                self.removal.parts.add(target)
                self._rewritten.update([target, value])
        return False

    def _header(self, statement: ast.stmt) -> None:
        for part in ast.iter_child_nodes(statement):
            if isinstance(part, ast.withitem) and self._is_plumbing(part.context_expr):
                self.removal.parts.add(part)
            elif (
                isinstance(part, ast.withitem)
                and self.builder.ops.moves(statement)
                and self.selection.is_gone_node(part.context_expr)
            ):
                self.removal.parts.add(part)
            elif not isinstance(part, (ast.stmt, ast.ExceptHandler, ast.match_case)):
                self._expression(part)

    def _is_plumbing(self, node: ast.AST) -> bool:
        value = self.facts.value(node)
        return bool(value) and all(map(self.selection.is_plumbing_atom, value))

    def _expression(self, node: ast.AST) -> None:
        if node in self._rewritten:
            return
        if isinstance(node, ast.Call) and self._method_of_plumbing(node) == "should_stop":
            self.removal.stop_tests.append(node)
        elif node in self.facts.runs or node in self._unpacked or not self.selection.is_gone_node(node):
            is_bound = isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store)
            if is_bound and self.selection.is_gone(self.facts.defined_value(node)):
                raise self.facts.refusal(
                    node, f"{quoted(node)} gets a graph value beside other values", _ONLY_RUN_IT
                )
            for child in ast.iter_child_nodes(node):
                self._expression(child)
        elif isinstance(node, ast.expr):
            self._look(node)

    def _look(self, node: ast.expr) -> None:
        facts, builder, value = self.facts, self.builder, self.facts.value(node)
        frames = [frame for frame in facts.frames_of(node) if node in frame.values]
        is_named = all(
            isinstance(part, (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.expr_context))
            for part in ast.walk(node)
        )
        if isinstance(node, ast.Attribute) and atoms(value, Method):
            self._look(node.value)
        elif isinstance(node, (ast.Tuple, ast.List)):
            for item in node.elts:
                self._expression(item)
        elif is_named and len(atoms(value, DataIterator)) == len(value):
            readings = {
                builder.streams.reading(one, builder.streams.denoted_by(one, node), node) for one in frames
            }
            stream = next(iter(readings)).stream
            if len(readings) > 1 or stream.is_built or not (stream.has_dataset or stream.is_running):
                reason = f"{quoted(node)} is asked about its elements before there is a dataset to ask"
                raise facts.refusal(node, reason, "ask the dataset itself")
            self.graph.questions[node] = readings.pop()
        elif is_named and self.selection.is_lazy(value) and node not in facts.ops and not self._is_used(node):
            self.graph.looks.append(
                builder.use([Slice(builder, one, node, [node]) for one in frames], reads=False)
            )
            for reading in filter(None, (take.reading for take in self.graph.looks[-1].takes)):
                builder.add_structure(reading.stream)
        else:
            reason = f"{quoted(node)} is a graph value, and is used here in a way that has no eager form"
            raise facts.refusal(node, reason, _ONLY_RUN_IT)

    def _is_used(self, node: ast.expr) -> bool:
        """Whether the expression round a tensor does more than a `TensorSpec` can."""
        parent = self.facts.parent(node)
        parent = self.facts.parent(parent) if isinstance(parent, (ast.keyword, ast.Starred)) else parent
        callees = (inner for callee in self.facts.callees(parent) for inner in callee.below())
        is_called = isinstance(parent, ast.Attribute) and parent.attr not in (
            "dtype",
            "get_shape",
            "keys",
            "shape",
        )
        is_stored = isinstance(parent, (ast.Return, ast.Yield, ast.Assign, ast.For, ast.comprehension))
        is_keys = isinstance(parent, (ast.For, ast.comprehension)) and not self.selection.is_gone(
            self.facts.defined_value(parent.target)
        )
        is_op = parent in self.facts.ops and not self.facts.callees(parent)
        is_tested = (
            word_of(parent.func) in ("is_tensor", "isinstance") if isinstance(parent, ast.Call) else False
        )
        return (
            is_called
            or is_tested
            or (is_stored and not is_keys)
            or is_op
            or any(inner.ops for inner in callees)
        )

    def _method_of_plumbing(self, call: ast.AST) -> str:
        methods = atoms(self.facts.value(call.func), Method) if isinstance(call, ast.Call) else []
        owned = (one for one in methods if isinstance(one.receiver, (Session, Plumbing)))
        return next((one.name for one in owned if self.selection.is_plumbing_atom(one.receiver)), "")

    def _is_stop_request(self, call: ast.AST) -> bool:
        return self._method_of_plumbing(call) in ("join", "request_stop", "stop")

    def _check_escapes(self) -> None:
        facts, handled = self.facts, set(self.graph.rewritten)
        for call in self.graph.keras_calls:
            handled.update([call.node, *map(facts.parent, call.wired)])
        for frame in facts.trace.frames:
            for node, value in frame.escapes.items() if frame.module in self.selection.modules else ():
                if node not in handled and self.selection.is_gone(value):
                    reason = f"{quoted(node)} hands a graph value to code that cannot be followed"
                    raise facts.refusal(node, reason, _ONLY_RUN_IT)


def _bound_parts(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, (ast.Tuple, ast.List)):
        for part in target.elts:
            yield from _bound_parts(part)
    else:
        yield target.value if isinstance(target, ast.Starred) else target
