"""The code that is neither an op nor a use. It may look at a graph value, and do nothing else with one."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of
from migrate_tfdata.analysis.values import DataIterator, Handle, Initializer, Method, Plumbing, Session, atoms
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import body_of, items_of, quoted, tensor_class_in, word_of
from migrate_tfdata.flow.graph import Arrival, Boundary, Run
from migrate_tfdata.flow.ops import parallel_pairs

_ONLY_RUN_IT = "use sessions and graph tensors only in calls of `run`"
_SPEC_ATTRIBUTES = ("dtype", "get_shape", "keys", "shape")
_PARTS_OF_A_NAME = (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.expr_context)


class Remains:
    """Goes through each active function. It notes what is removed or looked at, and refuses the rest."""

    def __init__(self, builder: Builder) -> None:
        self.builder, self.facts, self.selection = builder, builder.facts, builder.selection
        self.graph, self.removal = builder.graph, builder.graph.removal
        self._rewritten: set[ast.AST] = set()
        """The expressions that some node of the graph stands for."""
        self._unpacked: set[ast.AST] = set()
        """The calls in `a, b = function()` of which some slots are dropped."""

    def settle(self) -> None:
        self._note_rewritten()
        for scope in self.selection.active:
            self._block(body_of(scope))
        # A value that is fed stays, although the dict round it goes.
        for run in self.graph.runs:
            for fed in run.fed.values():
                if fed.node:
                    self._rewritten.discard(fed.node)
                    self._expression(fed.node)
        self._check_escapes()
        self._check_unseen_reads()

    # What the graph already stands for.

    def _note_rewritten(self) -> None:
        graph, rewritten = self.graph, self._rewritten
        for run in graph.runs:
            self._note_run(run)
        for boundary in graph.boundaries:
            self._note_boundary(boundary)
        for _, record in self.selection.records.values():
            self._remove_parts(*filter(self.selection.is_gone_node, record.values))
        for use in graph.uses():
            rewritten.update(result for result in use.results if isinstance(result, ast.expr))
        for call in graph.keras_calls:
            rewritten.update(call.arguments, call.dropped, call.wired)
        for stream in graph.fed_to_graph:
            rewritten.update(stream.datasets)
        rewritten.update(graph.feed_keys, graph.replacements, graph.structures, graph.rewritten)

    def _note_run(self, run: Run) -> None:
        if self.selection.drops_all_plumbing or run.use:
            self._rewritten.update([run.node.func], run.node.args, run.node.keywords)
            return
        # In a run that stays, only the initializers of the iterators that leave are rewritten.
        for call in self.facts.runs[run.node]:
            if call.fetches.node:
                parts = items_of(call.fetches.node)
                self._remove_parts(*filter(self._starts_selected_iterator, parts))
                if call.feed and call.feed.node and self.removal.parts.issuperset(parts):
                    self._rewritten.add(call.feed.node)

    def _starts_selected_iterator(self, node: ast.AST) -> bool:
        value, is_plumbing = self.facts.value(node), self.selection.is_plumbing_atom
        starts = [atom for atom in value if isinstance(atom, (Initializer, Handle))]
        return bool(value) and len(starts) == len(value) and all(is_plumbing(one.iterator) for one in starts)

    def _note_boundary(self, boundary: Boundary) -> None:
        for slot in boundary.dropped:
            self._rewritten.update(node for sent in boundary.senders.values() if (node := sent[slot]))
            self._rewritten.update(targets[slot] for targets in boundary.receivers.values())
        if boundary.arrival is Arrival.RETURNED and boundary.dropped:
            self._unpacked.update(call for call, slots in boundary.receivers.items() if slots != [call])

    def _remove_parts(self, *parts: ast.AST) -> None:
        self.removal.parts.update(parts)
        self._rewritten.update(parts)

    # Statements.

    def _block(self, statements: list[ast.stmt]) -> None:
        if not statements or statements[0] in self.selection.graph_branches:
            return
        for statement in statements:
            if self._goes(statement):
                self.removal.statements.add(statement)
            elif isinstance(statement, ast.ImportFrom):
                self.removal.parts.update(filter(self.selection.is_gone_definition, statement.names))
            elif not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                self._header(statement)
                for block in blocks_of(statement):
                    self._block(block)

    def _goes(self, statement: ast.stmt) -> bool:
        """Whether it goes as a whole. Of one that stays, this removes the targets that go."""
        if self.builder.units.moves(statement):
            return self.builder.units.moves_whole(statement)
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self.builder.ops.is_op(statement)
            case ast.Expr():
                return self._expression_goes(statement)
            case ast.Assign(targets=targets, value=value):
                return value not in self._unpacked and self._assignment_goes(statement, targets)
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
                return self._assignment_goes(statement, [target])
            case ast.Delete(targets=targets):
                gone = list(filter(self._is_gone_target, targets))
                self._remove_parts(*gone)
                return gone == targets
        return False

    def _is_gone_target(self, target: ast.expr) -> bool:
        return self.selection.is_gone_node(target) or self.selection.is_gone_definition(target)

    def _expression_goes(self, statement: ast.Expr) -> bool:
        selection, value = self.selection, statement.value
        has_work = value in self.facts.runs or selection.calls_active(value)
        if not has_work and selection.is_gone_node(value):
            return True
        if self.builder.ops.is_op(statement) or selection.is_gone(self.facts.defined_value(value)):
            return True
        return self._method_of_plumbing(value) in ("join", "request_stop", "stop")

    def _assignment_goes(self, statement: ast.stmt, targets: list[ast.expr]) -> bool:
        is_gone = self.selection.is_gone_definition
        bound = [part for target in targets for part in _bound_parts(target)]
        if self._only_unpacks(statement) and any(map(is_gone, bound)):
            bound = [part for part in bound if is_gone(part) or self._is_needed(part)]
        if all(map(is_gone, bound)) or (self.builder.ops.is_op(statement) and len(bound) == 1):
            return True
        for target, value in parallel_pairs(statement):
            if all(map(is_gone, _bound_parts(target))):
                self._remove_parts(target)
                self._rewritten.add(value)
        return False

    def _only_unpacks(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.Assign) and self.facts.is_variable(statement.value)

    def _is_needed(self, target: ast.expr) -> bool:
        """Whether any code may read what this binds."""
        if not isinstance(target, ast.Name):
            return True
        module, scope = self.facts.module(target), self.facts.scope(target)
        reads = (read.root.id for inner in scope.module.walk() for read in inner.reads)
        is_exported = not scope.parent and bool(module.modules.importers[module])
        return is_exported or target.id in reads

    def _header(self, statement: ast.stmt) -> None:
        for part in ast.iter_child_nodes(statement):
            if isinstance(part, ast.withitem) and self._manager_goes(part.context_expr, statement):
                self.removal.parts.add(part)
            elif not isinstance(part, (ast.stmt, ast.ExceptHandler, ast.match_case)):
                self._expression(part)

    def _manager_goes(self, manager: ast.expr, statement: ast.stmt) -> bool:
        if self.selection.is_plumbing(self.facts.value(manager)):
            return True
        return self.builder.units.moves(statement) and self.selection.is_gone_node(manager)

    def _method_of_plumbing(self, call: ast.AST) -> str:
        """Its name, if this calls a method of a session or a coordinator that goes."""
        if not isinstance(call, ast.Call):
            return ""
        for method in atoms(self.facts.value(call.func), Method):
            owner = method.receiver
            if isinstance(owner, (Session, Plumbing)) and self.selection.is_plumbing_atom(owner):
                return method.name
        return ""

    # Expressions.

    def _expression(self, node: ast.AST) -> None:
        if node in self._rewritten:
            return
        if isinstance(node, ast.Call) and self._method_of_plumbing(node) == "should_stop":
            self.removal.stop_tests.append(node)
        elif node in self.facts.runs or node in self._unpacked or not self.selection.is_gone_node(node):
            is_bound = self.facts.is_stored_variable(node)
            if is_bound and self.selection.is_gone(self.facts.defined_value(node)):
                reason = f"{quoted(node)} gets a graph value beside other values"
                raise self.facts.refusal(node, reason, _ONLY_RUN_IT)
            for child in ast.iter_child_nodes(node):
                self._expression(child)
        elif isinstance(node, ast.expr):
            self._graph_value(node)

    def _graph_value(self, node: ast.expr) -> None:
        value = self.facts.value(node)
        is_named = all(isinstance(part, _PARTS_OF_A_NAME) for part in ast.walk(node))
        is_computed = node in self.facts.ops
        if isinstance(node, ast.Attribute) and atoms(value, Method):
            self._graph_value(node.value)
        elif isinstance(node, (ast.Tuple, ast.List)):
            for item in node.elts:
                self._expression(item)
        elif is_named and all(isinstance(atom, DataIterator) for atom in value):
            self._add_question(node)
        elif is_named and self.selection.is_lazy(value) and not is_computed and not self._is_used(node):
            self._add_look(node)
        else:
            reason = f"{quoted(node)} is a graph value, and is used here in a way that has no eager form"
            raise self.facts.refusal(node, reason, _ONLY_RUN_IT)

    def _add_question(self, iterator: ast.expr) -> None:
        streams = self.builder.streams
        reading, *others = {
            streams.reading(frame, streams.denoted_by(frame, iterator), iterator)
            for frame in self.facts.frames_reaching(iterator)
        }
        stream = reading.stream
        if others or stream.is_built or not (stream.has_dataset or stream.is_running):
            reason = f"{quoted(iterator)} is asked about its elements before there is a dataset to ask"
            raise self.facts.refusal(iterator, reason, "ask the dataset itself")
        self.graph.questions[iterator] = reading

    def _add_look(self, tensor: ast.expr) -> None:
        for take in self.builder.look(self.facts.frames_reaching(tensor), tensor).takes:
            if take.reading:
                self.builder.add_structure(take.reading.stream)

    def _is_used(self, node: ast.expr) -> bool:
        """Whether the expression round a tensor does more than a `TensorSpec` can."""
        facts, user = self.facts, self.facts.parent(node)
        if isinstance(user, (ast.keyword, ast.Starred)):
            user = facts.parent(user)
        match user:
            case ast.Return() | ast.Yield() | ast.Assign():
                return True
            case ast.Attribute(attr=name) if name not in _SPEC_ATTRIBUTES:
                return True
            case ast.Call(func=function) if word_of(function) in ("is_tensor", "isinstance"):
                return tensor_class_in(facts, user) is None
            case ast.For(target=target) | ast.comprehension(target=target):
                # A loop over a dict gets only its keys.
                if self.selection.is_gone(facts.defined_value(target)):
                    return True
        if callees := facts.callees(user):
            return any(inner.ops for callee in callees for inner in callee.below())
        return user in facts.ops

    def _check_escapes(self) -> None:
        facts, handled = self.facts, set(self.graph.rewritten)
        for call in self.graph.keras_calls:
            handled.update([call.node], map(facts.parent, call.wired))
        for frame in facts.trace.frames:
            if frame.module not in self.selection.modules:
                continue
            for node, value in frame.escapes.items():
                if node not in handled and self.selection.is_gone(value):
                    reason = f"{quoted(node)} hands a graph value to code that cannot be followed"
                    raise facts.refusal(node, reason, _ONLY_RUN_IT)

    def _check_unseen_reads(self) -> None:
        """A method that was not seen to get an attribute's graph value may still get it, as in a thread."""
        for module in dict.fromkeys(frame.module for frame in self.selection.active_frames):
            by_owner: dict[tuple[ast.AST | None, str], list[ast.Attribute]] = {}
            for node in module.syntax.scopes.attributes:
                if word_of(node.value) == "self":
                    classes = (one for one in module.syntax.ancestors(node) if isinstance(one, ast.ClassDef))
                    by_owner.setdefault((next(classes, None), node.attr), []).append(node)
            for nodes in by_owner.values():
                stores = [node for node in nodes if isinstance(node.ctx, ast.Store)]
                unseen = [
                    node for node in nodes if node not in stores and not self.selection.is_gone_node(node)
                ]
                if unseen and stores and all(map(self.selection.is_gone_definition, stores)):
                    reason = f"{quoted(unseen[0])} is read here by code that cannot be followed"
                    raise RefusalError(module, unseen[0], reason, remedy=_ONLY_RUN_IT)


def _bound_parts(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, (ast.Tuple, ast.List)):
        for part in target.elts:
            yield from _bound_parts(part)
    else:
        yield target.value if isinstance(target, ast.Starred) else target
