"""The pieces in which graph-building code can move.

A **unit** is a simple statement, one pair of `a, b = x, y`, or an `if`, a `for` or a `with` that decides what
the ops inside it make.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of, contains, position
from migrate_tfdata.analysis.values import NONE
from migrate_tfdata.flow.facts import header_nodes, own_nodes
from migrate_tfdata.flow.ops import OpFinder, parallel_pairs

_ALWAYS_STAY = (ast.While, ast.Try, ast.Return, ast.Match, ast.Yield, ast.Global, ast.Nonlocal)


class Units:
    def __init__(self, ops: OpFinder) -> None:
        self.ops, self.selection, self.facts = ops, ops.selection, ops.facts
        self._moves_whole: dict[ast.stmt, bool] = {}

    def of(self, definition: ast.AST) -> tuple[ast.AST, ast.expr | None]:
        """The code that has to move for a definition, with its target if that is only a value."""
        statement = self.facts.statement(definition)
        moving = list(filter(self.moves, self.facts.ancestors(statement)))
        if moving:
            return moving[-1], None
        for target, value in parallel_pairs(statement):
            if contains(target, definition):
                return value, target
        return statement, None

    def moves(self, compound: ast.AST) -> bool:
        """Whether a compound statement has to go with its ops, and can. Plain code may stay behind."""
        match compound:
            case ast.For():
                return self.moves_whole(compound)
            case ast.With(items=items):
                matters = any(self.selection.is_lazy(self.facts.value(one.context_expr)) for one in items)
            case ast.If():
                matters = not self.facts.is_elif(compound) and self._chooses(compound)
            case _:
                return False
        return matters and (self.moves_whole(compound) or self._moves_in_part(compound))

    def moves_whole(self, compound: ast.stmt) -> bool:
        """Whether an `if`, a `for` or a `with` holds ops, and nothing that has to stay."""
        if compound not in self._moves_whole:
            self._moves_whole[compound] = (
                isinstance(compound, (ast.If, ast.For, ast.With))
                and not self.facts.is_elif(compound)
                and self._holds_ops(compound)
                and not any(map(self._has_to_stay, own_nodes([compound])))
                and all(self._can_come_along(one, compound) for one in _simple_statements(compound))
                and all(self._is_private(one, compound) for one in self._header_definitions(compound))
            )
        return self._moves_whole[compound]

    def outlives_its_loop(self, definition: ast.AST) -> bool:
        """Whether it is the variable of a loop that moves, and ops after the loop read its last value."""
        loop = self.facts.statement(definition)
        if not (isinstance(loop, ast.For) and self.moves_whole(loop)):
            return False
        return not all(self.facts.is_inside(read, loop) for read in self.facts.readers.get(definition, ()))

    def staying(self, unit: ast.AST) -> set[ast.AST]:
        """The statements inside a unit that do not move with it."""
        if not isinstance(unit, (ast.If, ast.With)) or self.moves_whole(unit):
            return set()
        found: set[ast.AST] = set()
        for block in blocks_of(unit):
            for statement in block:
                if self._holds_ops(statement) and not isinstance(statement, FUNCTIONS):
                    found |= self.staying(statement)
                elif not self.ops.is_op(statement):
                    found.add(statement)
        return found

    def _holds_ops(self, compound: ast.stmt) -> bool:
        return any(map(self.ops.is_op, _simple_statements(compound)))

    def _chooses(self, branching: ast.If) -> bool:
        """Whether code after an `if` reads a variable whose tensor depends on the branch."""
        facts = self.facts
        for op in filter(self.ops.is_op, _simple_statements(branching)):
            for read in facts.readers_of(op):
                candidates = {found.site.node for found in facts.reaching(read) if found.value != NONE}
                if len(candidates) > 1 and not facts.is_inside(read, branching):
                    return True
        return False

    def _moves_in_part(self, compound: ast.stmt) -> bool:
        """Whether a copy of its headers can go with the ops, and leave the plain statements behind."""
        nodes = list(own_nodes([compound]))
        if self._reads_what_it_rebinds(compound, nodes) or any(map(self._has_to_stay, nodes)):
            return False
        loops = (one for one in nodes if isinstance(one, ast.For) and self._holds_ops(one))
        tests = (one.test for one in nodes if isinstance(one, ast.If))
        return all(map(self.moves_whole, loops)) and not any(map(self.facts.has_effects, tests))

    def _reads_what_it_rebinds(self, compound: ast.stmt, nodes: list[ast.AST]) -> bool:
        """The code that moves would see the later value, which a statement that stays gives the variable."""
        facts = self.facts
        staying = (part for one in self.staying(compound) for part in facts.definitions_in(one))
        rebound = {found.variable: position(part) for part in staying for found in facts.definitions[part]}
        return any(
            found.variable and position(read) < rebound.get(found.variable, (0, 0))
            for read in nodes
            for found in facts.reaching(read)
        )

    def _has_to_stay(self, node: ast.AST) -> bool:
        if isinstance(node, _ALWAYS_STAY):
            return True
        if isinstance(node, ast.withitem):
            return any(map(self.selection.is_plumbing_atom, self.facts.value(node.context_expr)))
        return self.ops.is_root(node) or node in self.facts.runs or node in self.ops.placeholders

    def _can_come_along(self, statement: ast.stmt, compound: ast.stmt) -> bool:
        if self.ops.is_op(statement):
            return True
        match statement:
            case ast.Pass() | ast.Raise() | ast.Assert():
                return True
            case ast.Break() | ast.Continue():
                around = self.facts.ancestors(statement)
                loop = next(one for one in around if isinstance(one, (ast.For, ast.While)))
                return contains(compound, loop)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._is_private(statement, compound)
            case ast.AugAssign(target=target) if not self._is_bound_inside(target, compound):
                return False
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() if not self.facts.has_effects(statement):
                return all(self._is_private(one, compound) for one in self.facts.definitions_in(statement))
        return False

    def _is_bound_inside(self, read: ast.AST, compound: ast.stmt) -> bool:
        return all(self.facts.is_inside(found.site.node, compound) for found in self.facts.reaching(read))

    def _header_definitions(self, compound: ast.stmt) -> Iterator[ast.AST]:
        headers = (one for one in own_nodes([compound]) if isinstance(one, (ast.For, ast.With)))
        return (part for header in headers for part in header_nodes(header) if part in self.facts.definitions)

    def _is_private(self, definition: ast.AST, compound: ast.stmt) -> bool:
        """Whether only code that moves reads a plain variable, and only the values that it gets there."""
        if self.selection.is_lazy(self.facts.defined_value(definition)):
            return True
        is_local = all(one.variable and one.variable.scope for one in self.facts.definitions[definition])
        reads = self.facts.readers.get(definition, ())
        outside = (read for read in reads if not self.facts.is_inside(read, compound))
        return (
            is_local
            and all(self._is_bound_inside(read, compound) for read in reads)
            and all(self._is_loop_variable_in_op(definition, read, compound) for read in outside)
        )

    def _is_loop_variable_in_op(self, definition: ast.AST, read: ast.AST, compound: ast.stmt) -> bool:
        is_loop_variable = isinstance(compound, ast.For) and self.facts.statement(definition) is compound
        is_in_same_scope = self.facts.scope(read) is self.facts.scope(compound)
        return is_loop_variable and is_in_same_scope and self.ops.is_op(self.facts.statement(read))


def _simple_statements(compound: ast.AST) -> Iterator[ast.stmt]:
    """At any depth. A `def` counts as one."""
    for block in blocks_of(compound):
        for statement in block:
            if isinstance(statement, (*FUNCTIONS, ast.ClassDef)) or not any(blocks_of(statement)):
                yield statement
            else:
                yield from _simple_statements(statement)


def always_binds(block: list[ast.stmt], targets: set[ast.AST]) -> bool:
    """Whether every way through some statements binds one of the targets, or raises an error."""
    for statement in block:
        if isinstance(statement, ast.If):
            if always_binds(statement.body, targets) and always_binds(statement.orelse, targets):
                return True
        elif isinstance(statement, ast.Raise) or not targets.isdisjoint(ast.walk(statement)):
            return True
    return False
