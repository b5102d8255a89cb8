"""Which code is graph-building code, and in which pieces it can move."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of, contains, position
from migrate_tfdata.analysis.values import NONE, DataIterator, Dequeue, External, Placeholder, Pull
from migrate_tfdata.flow.facts import header_nodes, own_nodes
from migrate_tfdata.flow.selection import Selection, placeholder_in

_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)
_CONTAINERS = {External(f"builtins.{name}") for name in ("dict", "list", "tuple")}


class OpFinder:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.facts = selection, selection.facts
        self.roots = {
            key[0]
            for frames in selection.active.values()
            for frame in frames
            for key, made in frame.allocations.items()
            if isinstance(key, tuple) and isinstance(made, (DataIterator, Dequeue, Pull))
        }
        """The calls that make an iterator or take an element."""
        self._placeholders = {one.site.node for one in selection.others if isinstance(one, Placeholder)}
        self._is_op: dict[ast.stmt, bool] = {}
        self._moves_whole: dict[ast.stmt, bool] = {}

    def is_op(self, statement: ast.stmt) -> bool:
        """Whether a simple statement or a `def` gives a lazy value to a variable or to a container."""
        if statement not in self._is_op:
            self._is_op[statement] = False
            is_lazy = self._gives_lazy_value(statement) or self._only_serves_ops(statement)
            self._is_op[statement] = is_lazy and not self.selection.is_in_graph_branch(statement)
        return self._is_op[statement]

    def _gives_lazy_value(self, statement: ast.stmt) -> bool:
        facts, is_lazy = self.facts, self.selection.is_lazy
        if isinstance(statement, FUNCTIONS):
            return is_lazy(facts.defined_value(statement))
        if not isinstance(statement, _SIMPLE):
            return False
        if isinstance(statement, ast.Expr):
            call = statement.value
            if call in facts.runs or self.selection.calls_active(call):
                return False
            changes = (one for callee in facts.callees(call) for one in callee.definitions.values())
            return is_lazy(facts.defined_value(call)) or any(
                not one.variable and is_lazy(one.value) for one in changes
            )
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return any(
            is_lazy(facts.defined_value(part)) for target in targets for part in facts.definitions_in(target)
        )

    def _only_serves_ops(self, statement: ast.stmt) -> bool:
        """For `width = x.shape[1]`, and for `weight = 1` where another branch makes `weight` a tensor."""
        facts = self.facts
        if not isinstance(statement, ast.Assign) or not facts.effects.isdisjoint(ast.walk(statement)):
            return False
        if any(part in facts.runs or part in self.roots for part in ast.walk(statement)):
            return False
        readers = [read for part in facts.definitions_in(statement) for read in facts.readers.get(part, ())]
        scope = facts.scope(statement)
        if not readers or facts.value(statement.value) == NONE:
            return False
        plain = [read for read in readers if not self.selection.is_lazy(facts.value(read))]
        if len(plain) < len(readers) and all(
            facts.scope(read) is scope and self.is_op(facts.statement(read)) for read in plain
        ):
            return True
        return any(self._reads_op(part) for part in ast.walk(statement.value)) and all(
            facts.scope(read) is scope and self.is_op(facts.statement(read)) for read in readers
        )

    def _reads_op(self, node: ast.AST) -> bool:
        if placeholder_in(self.facts.value(node)):
            return False
        statements = (
            one.site.frame.module.syntax.statement_of(one.site.node) for one in self.facts.reaching(node)
        )
        is_sized = any(isinstance(one, ast.Assign) and self._is_op.get(one) for one in statements)
        return is_sized or self.selection.is_lazy(self.facts.value(node))

    def moves_whole(self, compound: ast.stmt) -> bool:
        """Whether an `if`, a `for` or a `with` holds ops, and nothing that has to stay."""
        if compound not in self._moves_whole:
            self._moves_whole[compound] = (
                isinstance(compound, (ast.If, ast.For, ast.With))
                and not self.facts.is_elif(compound)
                and any(map(self.is_op, simple_statements(compound)))
                and not any(map(self._has_to_stay, own_nodes([compound])))
                and all(self._can_come_along(one, compound) for one in simple_statements(compound))
                and all(self._is_private(one, compound) for one in self._header_definitions(compound))
            )
        return self._moves_whole[compound]

    def _has_to_stay(self, node: ast.AST) -> bool:
        if isinstance(node, (ast.While, ast.Try, ast.Return, ast.Match, ast.Yield, ast.Global, ast.Nonlocal)):
            return True
        if isinstance(node, ast.withitem):
            return any(map(self.selection.is_plumbing_atom, self.facts.value(node.context_expr)))
        return self.is_root(node) or node in self.facts.runs or node in self._placeholders

    def is_root(self, node: ast.AST) -> bool:
        return node in self.roots or (isinstance(node, ast.Call) and self.selection.calls_active(node))

    def _can_come_along(self, statement: ast.stmt, compound: ast.stmt) -> bool:
        if self.is_op(statement) or isinstance(statement, (ast.Pass, ast.Raise, ast.Assert)):
            return True
        if isinstance(statement, (ast.Break, ast.Continue)):
            loop = next(
                one for one in self.facts.ancestors(statement) if isinstance(one, (ast.For, ast.While))
            )
            return contains(compound, loop)
        if isinstance(statement, FUNCTIONS):
            return self._is_private(statement, compound)
        is_assignment = isinstance(statement, (ast.Assign, ast.AnnAssign)) or (
            isinstance(statement, ast.AugAssign) and self._is_bound_inside(statement.target, compound)
        )
        return (
            is_assignment
            and self.facts.effects.isdisjoint(ast.walk(statement))
            and all(self._is_private(part, compound) for part in self.facts.definitions_in(statement))
        )

    def _is_bound_inside(self, read: ast.AST, compound: ast.stmt) -> bool:
        return all(self.facts.is_inside(found.site.node, compound) for found in self.facts.reaching(read))

    def _header_definitions(self, compound: ast.stmt) -> Iterator[ast.AST]:
        headers = (one for one in own_nodes([compound]) if isinstance(one, (ast.For, ast.With)))
        return (part for header in headers for part in header_nodes(header) if part in self.facts.definitions)

    def _is_private(self, definition: ast.AST, compound: ast.stmt) -> bool:
        """Whether only the compound statement reads a plain variable, and only its own values."""
        if self.selection.is_lazy(self.facts.defined_value(definition)):
            return True
        is_local = all(one.variable and one.variable.scope for one in self.facts.definitions[definition])
        return is_local and all(
            self.facts.is_inside(read, compound) and self._is_bound_inside(read, compound)
            for read in self.facts.readers.get(definition, ())
        )

    def moves(self, compound: ast.AST) -> bool:
        """Whether a compound statement has to go with its ops, and can. An `if` may leave plain code behind."""
        facts = self.facts
        if isinstance(compound, ast.For):
            return self.moves_whole(compound)
        if isinstance(compound, ast.With):
            matters = any(self.selection.is_lazy(facts.value(item.context_expr)) for item in compound.items)
        else:
            matters = isinstance(compound, ast.If) and not facts.is_elif(compound) and self._chooses(compound)
        return (
            matters
            and isinstance(compound, ast.stmt)
            and (self.moves_whole(compound) or self._moves_in_part(compound))
        )

    def _moves_in_part(self, compound: ast.stmt) -> bool:
        facts, nodes = self.facts, list(own_nodes([compound]))
        loops = (
            one for one in nodes if isinstance(one, ast.For) and any(map(self.is_op, simple_statements(one)))
        )
        tests = (one.test for one in nodes if isinstance(one, ast.If))
        staying = (part for one in self.staying(compound) for part in facts.definitions_in(one))
        rebound = {found.variable: position(part) for part in staying for found in facts.definitions[part]}
        reads = ((read, found.variable) for read in nodes for found in facts.reaching(read))
        return (
            not any(map(self._has_to_stay, nodes))
            and all(map(self.moves_whole, loops))
            and all(facts.effects.isdisjoint(ast.walk(test)) for test in tests)
            and not any(
                variable and position(read) < rebound.get(variable, (0, 0)) for read, variable in reads
            )
        )

    def _chooses(self, branching: ast.If) -> bool:
        ops = filter(self.is_op, simple_statements(branching))
        readers = (
            read
            for op in ops
            for part in self.facts.definitions_in(op)
            for read in self.facts.readers.get(part, ())
        )
        return any(
            len({one.site.node for one in self.facts.reaching(read) if one.value != NONE}) > 1
            for read in readers
            if not self.facts.is_inside(read, branching)
        )

    def staying(self, unit: ast.AST) -> set[ast.AST]:
        """The statements inside a unit that do not move with it."""
        if not isinstance(unit, (ast.If, ast.With)) or self.moves_whole(unit):
            return set()
        found: set[ast.AST] = set()
        for statement in (statement for block in blocks_of(unit) for statement in block):
            if any(map(self.is_op, simple_statements(statement))) and not isinstance(statement, FUNCTIONS):
                found |= self.staying(statement)
            elif not self.is_op(statement):
                found.add(statement)
        return found

    def unit(self, definition: ast.AST) -> tuple[ast.AST, ast.expr | None]:
        """The code that has to move for a definition, with its target if that is only a value."""
        statement = self.facts.statement(definition)
        unit: ast.stmt = statement
        for outer in self.facts.ancestors(statement):
            if isinstance(outer, ast.stmt) and self.moves(outer):
                unit = outer
        if unit is statement:
            for target, value in parallel_pairs(statement):
                if contains(target, definition):
                    return value, target
        return unit, None

    def is_wiring(self, node: ast.AST) -> bool:
        """Whether this only names, packs or unpacks lazy values."""
        selection, value = self.selection, self.facts.value(node)
        if self.is_root(node) or node in self._placeholders or placeholder_in(value):
            return True
        match node:
            case ast.Assign(targets=targets, value=inner):
                parts = (part for target in targets for part in ast.walk(target))
                return not any(isinstance(part, ast.Subscript) for part in parts) and self.is_wiring(inner)
            case ast.Name() | ast.Attribute() if self.facts.reaching(node):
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
    """The targets and values of `a, b = x, y`, if no value reads a name that the statement binds."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            parts = [*targets, *values]
            if len(targets) != len(values) or any(isinstance(part, ast.Starred) for part in parts):
                return []
            pairs = list(zip(targets, values, strict=True))
            for index, (_, value) in enumerate(pairs):
                earlier = {ast.unparse(part) for target in targets[:index] for part in _chains(target)}
                if not earlier.isdisjoint(map(ast.unparse, _chains(value, inner=True))):
                    return []
            return pairs
    return []


def _chains(node: ast.AST, inner: bool = False) -> Iterator[ast.AST]:
    for part in ast.walk(node):
        if isinstance(part, (ast.Name, ast.Attribute)) and (inner or isinstance(part.ctx, ast.Store)):
            yield part


def simple_statements(compound: ast.AST) -> Iterator[ast.stmt]:
    """At any depth. A `def` counts as one."""
    for block in blocks_of(compound):
        for statement in block:
            if isinstance(statement, (*FUNCTIONS, ast.ClassDef)) or not any(blocks_of(statement)):
                yield statement
            else:
                yield from simple_statements(statement)


def always_binds(block: list[ast.stmt], targets: set[ast.AST]) -> bool:
    """Whether every way through some statements binds one of the targets, or raises an error."""
    return any(
        always_binds(one.body, targets) and always_binds(one.orelse, targets)
        if isinstance(one, ast.If)
        else isinstance(one, ast.Raise) or not targets.isdisjoint(ast.walk(one))
        for one in block
    )
