"""Which statements are graph-building code."""

import ast
from collections.abc import Iterable

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import NONE, DataIterator, Dequeue, External, Placeholder, Pull, atoms
from migrate_tfdata.flow.queues import taking_node
from migrate_tfdata.flow.selection import Selection, placeholder_in

_CONTAINERS = {External(f"builtins.{name}") for name in ("dict", "list", "tuple")}


class OpFinder:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.facts = selection, selection.facts
        self.placeholders = {one.site.node for one in atoms(selection.others, Placeholder)}
        """The calls that make the placeholders which leave the graph."""
        self.takes: dict[tuple[Frame, ast.AST], Pull | Dequeue] = {}
        """The expressions that take an element which leaves the graph."""
        self._roots: set[ast.AST] = set()
        """The expressions that make any iterator, or take any element."""
        self._is_op: dict[ast.stmt, bool] = {}
        for frame in selection.active_frames:
            self._add_roots(frame)
        self._roots.update(node for _, node in self.takes)

    def _add_roots(self, frame: Frame) -> None:
        for key, made in frame.allocations.items():
            if isinstance(key, tuple) and isinstance(made, (DataIterator, Dequeue, Pull)):
                self._roots.add(key[0])
        for call, pull in frame.made(Pull):
            if pull.iterator in self.selection.origins:
                self.takes[frame, call] = pull
        for _, dequeue in frame.made(Dequeue):
            if dequeue in self.selection.origins:
                self.takes[frame, taking_node(self.facts, dequeue)] = dequeue

    def is_root(self, node: ast.AST) -> bool:
        """Whether it makes an iterator, takes an element, or calls a function that is rewritten."""
        return node in self._roots or (isinstance(node, ast.Call) and self.selection.calls_active(node))

    def is_op(self, statement: ast.stmt) -> bool:
        """Whether a simple statement or a `def` gives a lazy value to a variable or to a container."""
        if statement not in self._is_op:
            self._is_op[statement] = False  # Statements may read each other's variables.
            is_lazy = self._gives_lazy_value(statement) or self._only_serves_ops(statement)
            self._is_op[statement] = is_lazy and not self.selection.is_in_graph_branch(statement)
        return self._is_op[statement]

    def _gives_lazy_value(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._defines_lazy_value(statement)
            case ast.Expr(value=call):
                return self._fills_container(call)
            case ast.Assign(targets=targets):
                return any(map(self._binds_lazy_value, targets))
            case ast.Delete(targets=targets) if all(isinstance(one, ast.Subscript) for one in targets):
                return all(map(self._binds_lazy_value, targets))
            case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
                return self._binds_lazy_value(target)
        return False

    def _defines_lazy_value(self, node: ast.AST) -> bool:
        return self.selection.is_lazy(self.facts.defined_value(node))

    def _binds_lazy_value(self, target: ast.expr) -> bool:
        return any(map(self._defines_lazy_value, self.facts.definitions_in(target)))

    def _fills_container(self, call: ast.expr) -> bool:
        """For `tensors.append(x)`, and for a call of a helper that does the like."""
        if call in self.facts.runs or self.selection.calls_active(call):
            return False
        if self._defines_lazy_value(call):
            return True
        inner = (found for callee in self.facts.callees(call) for found in callee.definitions.values())
        return any(not found.variable and self.selection.is_lazy(found.value) for found in inner)

    def _only_serves_ops(self, statement: ast.stmt) -> bool:
        """For `width = x.shape[1]`, and for `weight = 1` where another branch makes `weight` a tensor."""
        facts = self.facts
        if not isinstance(statement, ast.Assign) or facts.has_effects(statement):
            return False
        if facts.needs_static_shapes(statement):
            return False
        if any(part in facts.runs or part in self._roots for part in ast.walk(statement)):
            return False
        readers = facts.readers_of(statement)
        if not readers or facts.value(statement.value) == NONE:
            return False
        plain = [read for read in readers if not self.selection.is_lazy(facts.value(read))]
        if len(plain) < len(readers) and self._are_in_ops(plain, statement):
            return True
        return any(map(self._reads_op, ast.walk(statement.value))) and self._are_in_ops(readers, statement)

    def _are_in_ops(self, reads: Iterable[ast.AST], beside: ast.stmt) -> bool:
        """Whether each stands in an op of the same function as some statement."""
        facts, scope = self.facts, self.facts.scope(beside)
        return all(facts.scope(read) is scope and self.is_op(facts.statement(read)) for read in reads)

    def _reads_op(self, node: ast.AST) -> bool:
        value = self.facts.value(node)
        if placeholder_in(value):
            return False
        for found in self.facts.reaching(node):
            statement = self.facts.statement(found.site.node)
            if isinstance(statement, ast.Assign) and self._is_op.get(statement):
                return True
        return self.selection.is_lazy(value)

    def is_wiring(self, node: ast.AST) -> bool:
        """Whether this only names, packs or unpacks lazy values."""
        selection, value = self.selection, self.facts.value(node)
        if self.is_root(node) or node in self.placeholders or placeholder_in(value):
            return True
        match node:
            case ast.Assign(targets=targets, value=inner):
                parts = (part for target in targets for part in ast.walk(target))
                entries = (part for part in parts if isinstance(part, ast.Subscript))
                return all(map(self.facts.is_variable, entries)) and self.is_wiring(inner)
            case ast.Name() | ast.Attribute() | ast.Subscript() if self.facts.reaching(node):
                return selection.is_gone(value)
            case ast.Attribute(value=inner) | ast.Subscript(value=inner, slice=ast.Constant()):
                is_part = node not in self.facts.ops and self.is_wiring(inner)
                return (is_part and selection.is_gone(value)) or any(map(selection.is_plumbing_atom, value))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return all(map(self.is_wiring, items))
            case ast.Dict(keys=keys, values=items):
                return all(isinstance(key, ast.Constant) for key in keys) and all(map(self.is_wiring, items))
            case ast.Call(func=function, args=items, keywords=keywords):
                is_container = _CONTAINERS.issuperset(self.facts.value(function))
                return is_container and all(map(self.is_wiring, [*items, *(one.value for one in keywords)]))
        return False


def parallel_pairs(statement: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The targets and values of `a, b = x, y`, if no value reads a name that an earlier pair binds."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            has_star = any(isinstance(part, ast.Starred) for part in (*targets, *values))
            if len(targets) == len(values) and not has_star:
                pairs = list(zip(targets, values, strict=True))
                return pairs if _are_independent(pairs) else []
    return []


def _are_independent(pairs: list[tuple[ast.expr, ast.expr]]) -> bool:
    bound: set[str] = set()
    for target, value in pairs:
        if any(ast.unparse(name) in bound for name in _names_in(value)):
            return False
        bound.update(ast.unparse(name) for name in _names_in(target) if isinstance(name.ctx, ast.Store))
    return True


def _names_in(node: ast.AST) -> list[ast.Name | ast.Attribute]:
    return [part for part in ast.walk(node) if isinstance(part, (ast.Name, ast.Attribute))]
