"""Which names a statement reads and writes, and whether a value is still needed later."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from migrate_tfdata.analysis.scopes import COMPREHENSIONS
from migrate_tfdata.emit.tree import Statement

DEFINITIONS = ("FunctionDef", "ClassDef")
LOOPS = ("For", "While")
_JUMPS = ("Break", "Continue")
# Each loop asks the same of every statement round it.
_remembered = lru_cache(maxsize=2**14)


@_remembered
def names_in(tree: ast.AST, context: type[ast.expr_context] | None = None) -> frozenset[str]:
    """Names, and chains of attributes such as `self.iterator`."""
    chains = (node for node in ast.walk(tree) if isinstance(node, (ast.Name, ast.Attribute)))
    return frozenset(ast.unparse(node) for node in chains if context is None or isinstance(node.ctx, context))


def reads(statement: Statement) -> frozenset[str]:
    tree = statement.tree
    changed = names_in(tree.target) if isinstance(tree, ast.AugAssign) else frozenset()
    return names_in(tree, ast.Load) | names_in(tree, ast.Del) | changed


def writes(statement: Statement) -> frozenset[str]:
    return names_in(statement.tree, ast.Store)


def inside(statements: Iterable[Statement]) -> Iterator[Statement]:
    return (inner for statement in statements for inner in statement.walk())


def scope_of(statement: Statement) -> Statement:
    return next(outer for outer in statement.ancestors() if outer.keyword in (*DEFINITIONS, "Module"))


def jumps_in(block: Sequence[Statement]) -> list[Statement]:
    """The `break` and `continue` statements that belong to the loop round the block."""
    found: list[Statement] = []
    for statement in block:
        if statement.keyword in _JUMPS:
            found.append(statement)
        elif statement.keyword not in DEFINITIONS:
            found += jumps_in(
                statement.clauses if statement.keyword in LOOPS else [*statement.body, *statement.clauses]
            )
    return found


def is_seen_elsewhere(statement: Statement, name: str) -> bool:
    """Whether code outside the flow of this statement's scope can use the variable."""
    scope = scope_of(statement)
    if "." in name:
        return True
    for inner in inside(scope.body):
        if name in getattr(inner.tree, "names", ()) and (
            scope_of(inner) is scope or inner.keyword == "Nonlocal" or not scope.parent
        ):
            return True
        if (inner.keyword == "FunctionDef" and scope_of(inner) is scope) or inner.keyword == "ClassDef":
            functions = [found for found in inner.walk() if found.keyword == "FunctionDef"]
            for function in functions:
                own = list(inside(function.body))
                is_parameter = any(getattr(node, "arg", None) == name for node in ast.walk(function.tree))
                is_local = is_parameter or any(
                    name in writes(found) and scope_of(found) is function for found in own
                )
                if (
                    not is_local
                    and any(name in reads(found) and scope_of(found) is function for found in own)
                    and not _is_hidden(function, scope, name)
                ):
                    return True
        if name in _read_later(inner.tree) and scope_of(inner) is scope:
            return True
    return False


@_remembered
def _read_later(tree: ast.AST) -> frozenset[str]:
    lazy = (node for node in ast.walk(tree) if isinstance(node, (ast.Lambda, ast.GeneratorExp)))
    return frozenset(name for node in lazy for name in names_in(node, ast.Load) - bound_in(node))


def _is_hidden(function: Statement, scope: Statement, name: str) -> bool:
    outer = scope_of(function)
    return (
        outer is not scope
        and outer.keyword == "FunctionDef"
        and any(name in writes(found) for found in inside(outer.body))
    )


@_remembered
def bound_in(tree: ast.AST) -> frozenset[str]:
    declared = (
        getattr(node, "arg", getattr(node, "name", ""))
        for node in ast.walk(tree)
        if not isinstance(node, ast.keyword)
    )
    return names_in(tree, ast.Store).union(filter(None, declared))


def _first_use(block: Sequence[Statement], name: str) -> bool | None:
    """True if the block may read the old value, False if it surely overwrites it first."""
    may_have_jumped = False
    for statement in block:
        if statement.keyword in DEFINITIONS:
            continue
        if name in reads(statement) and not _only_in_comprehension(statement, name):
            return True
        if isinstance(statement.tree, ast.Assign) and any(
            name in names_in(target, ast.Store) for target in statement.tree.targets
        ):
            return None if may_have_jumped else False
        is_rebound = isinstance(statement.tree, ast.For) and name in names_in(statement.tree.target)
        first = None if is_rebound else _first_use(statement.body, name)
        if first or any(
            name in reads(clause) or _first_use(clause.body, name) for clause in statement.clauses
        ):
            return True
        may_have_jumped |= bool(jumps_in([statement]))
        if first is False and statement.keyword == "With" and not may_have_jumped:
            return False
    return None


def _only_in_comprehension(statement: Statement, name: str) -> bool:
    """As a comprehension's own variable."""
    own = [
        node
        for node in ast.walk(statement.tree)
        if isinstance(node, COMPREHENSIONS) and any(name in names_in(g.target) for g in node.generators)
    ]
    covered = {inner for node in own for inner in ast.walk(node)}
    covered -= {inner for node in own for inner in ast.walk(node.generators[0].iter)}
    return bool(own) and all(
        node in covered for node in ast.walk(statement.tree) if getattr(node, "id", None) == name
    )


def is_read_in(block: Sequence[Statement], name: str) -> bool:
    return bool(_first_use(block, name))


def is_read_after(statement: Statement, name: str) -> bool:
    """Whether the value that `name` has when the statement ends, or fails, may still be read."""
    if is_seen_elsewhere(statement, name):
        return True
    can_trust_overwrite = not jumps_in([statement]) and not any(
        outer.keyword == "Try" for outer in statement.ancestors()
    )
    while statement.parent:
        parent = statement.parent
        found = None if statement.is_clause else _first_use(statement.following, name)
        if found or (found is False and can_trust_overwrite):
            return found
        if parent.keyword in (*DEFINITIONS, "Module"):
            return False
        later = statement.following if statement.is_clause else parent.clauses
        if parent.keyword != "If" and any(_first_use(clause.body, name) for clause in later):
            return True
        if parent.keyword in LOOPS and not statement.is_clause:
            is_rebound = isinstance(parent.tree, ast.For) and name in names_in(parent.tree.target)
            if (parent.keyword == "While" and name in reads(parent)) or (
                not is_rebound and _first_use(parent.body, name)
            ):
                return True
        can_trust_overwrite &= statement.is_clause or not jumps_in(statement.following)
        statement = parent
    return False
