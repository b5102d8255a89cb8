"""Python's scoping rules: where each name is bound, and where it is read."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from migrate_tfdata.trees import children

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Read:
    """A name and all the attributes that follow it: `a.b.c`."""

    root: ast.Name
    node: ast.expr
    attributes: tuple[str, ...]
    call: ast.Call | None


@dataclass(eq=False, repr=False)
class Scope:
    node: ast.AST
    parent: Scope | None
    bindings: dict[str, list[ast.AST]] = field(default_factory=dict)
    declared_outer: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)
    reads: list[Read] = field(default_factory=list)
    attribute_names: set[str] = field(default_factory=set)
    children: list[Scope] = field(default_factory=list)
    is_generator: bool = False

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    @property
    def block(self) -> Scope:
        """The nearest scope that holds statements."""
        inline = isinstance(self.node, (*COMPREHENSIONS, ast.Lambda))
        return self.parent.block if inline and self.parent else self

    def owner(self, name: str) -> Scope | None:
        """The scope whose variable `name` is here, or None for a builtin or a star-imported name."""
        scope: Scope | None = self
        while scope:
            if isinstance(scope.declared_outer.get(name), ast.Global):
                scope = scope.module
                return scope if name in scope.bindings else None
            if name in scope.bindings and (scope is self or not isinstance(scope.node, ast.ClassDef)):
                return scope
            scope = scope.parent
        return None

    def walk(self) -> Iterator[Scope]:
        yield self
        for child in self.children:
            yield from child.walk()

    def names(self) -> set[str]:
        """Every name that this scope or one inside it mentions."""
        return {
            name
            for scope in self.walk()
            for name in (*scope.bindings, *scope.declared_outer, *(read.root.id for read in scope.reads))
        }


@dataclass
class Scopes:
    """All the scopes of a module, with the nodes that later steps would otherwise walk the tree to find."""

    module: Scope
    by_node: dict[ast.AST, Scope] = field(default_factory=dict)
    imports: dict[ast.AST, ast.Import | ast.ImportFrom] = field(default_factory=dict)
    """The statement of each `ast.alias`."""
    aliases: dict[ast.AST, ast.Assign] = field(default_factory=dict)
    """The statement of each target `x` in `x = a.b`."""
    attributes: list[ast.Attribute] = field(default_factory=list)

    def __del__(self) -> None:
        """Break the cycles, so that the tree is freed at once and needs no garbage collection."""
        for scope in self.by_node.values():
            scope.children = []


def find_scopes(tree: ast.Module) -> Scopes:
    """This walk runs on every file of the project, so it is written for speed."""
    scopes = Scopes(Scope(tree, None))
    scopes.by_node[tree] = scopes.module
    pending: list[tuple[Scope, list[ast.AST]]] = [(scopes.module, list(tree.body))]
    while pending:
        scope, stack = pending.pop()
        while stack:
            node = stack.pop()
            kind = type(node)
            if kind is ast.Constant:
                continue
            if isinstance(node, ast.Call):
                stack += node.args
                stack += [keyword.value for keyword in node.keywords]
                _visit_chain(node.func, node, scope, scopes, stack)
            elif isinstance(node, ast.Name) and type(node.ctx) is not ast.Load:
                scope.bindings.setdefault(node.id, []).append(node)
            elif isinstance(node, (ast.Name, ast.Attribute)):
                _visit_chain(node, None, scope, scopes, stack)
            elif kind in _OPENS_SCOPE:
                inner = scopes.by_node[node] = Scope(node, scope)
                scope.children.append(inner)
                pending.append((inner, _open_scope(node, inner, scope, stack)))
            else:
                if kind in _BINDS_OR_DECLARES:
                    _note_statement(node, scope, scopes)
                stack += children(node)
    _move_declared_bindings(scopes)
    return scopes


_OPENS_SCOPE = {*FUNCTIONS, *COMPREHENSIONS, ast.Lambda, ast.ClassDef}
_BINDS_OR_DECLARES = {
    *(ast.Assign, ast.AugAssign, ast.NamedExpr, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal),
    *(ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping, ast.Yield, ast.YieldFrom),
}


def _visit_chain(
    node: ast.expr, call: ast.Call | None, scope: Scope, scopes: Scopes, stack: list[ast.AST]
) -> None:
    root = node
    attributes: tuple[str, ...] = ()
    while isinstance(root, ast.Attribute):
        scopes.attributes.append(root)
        attributes = (root.attr, *attributes)
        root = root.value
    scope.attribute_names.update(attributes)
    if isinstance(root, ast.Name):
        scope.reads.append(Read(root, node, attributes, call))
    else:
        stack.append(root)


def _open_scope(node: ast.AST, inner: Scope, outer: Scope, outer_stack: list[ast.AST]) -> list[ast.AST]:
    """Hand the parts that run outside the new scope to `outer_stack`, and return the rest."""
    if isinstance(node, COMPREHENSIONS):
        first, *others = node.generators
        outer_stack.append(first.iter)
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return [first.target, *first.ifs, *others, *results]
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        outer.bindings.setdefault(node.name, []).append(node)
        outer_stack += node.decorator_list
    if isinstance(node, ast.ClassDef):
        outer_stack += [*node.bases, *node.keywords]
        return list(node.body)
    assert isinstance(node, (*FUNCTIONS, ast.Lambda))
    for parameter in parameters(node.args):
        inner.bindings[parameter.arg] = [parameter]
        outer_stack += filter(None, [parameter.annotation])
    outer_stack += filter(None, [*node.args.defaults, *node.args.kw_defaults, getattr(node, "returns", None)])
    return [node.body] if isinstance(node, ast.Lambda) else list(node.body)


def _note_statement(node: ast.AST, scope: Scope, scopes: Scopes) -> None:
    if isinstance(node, ast.Assign):
        if isinstance(node.value, (ast.Name, ast.Attribute)) and len(node.targets) == 1:
            scopes.aliases[node.targets[0]] = node
    elif isinstance(node, ast.AugAssign):
        if isinstance(node.target, ast.Name):
            scope.reads.append(Read(node.target, node.target, (), None))
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        for alias in node.names:
            scopes.imports[alias] = node
            scope.bindings.setdefault(bound_name(alias), []).append(alias)
    elif isinstance(node, (ast.Global, ast.Nonlocal)):
        scope.declared_outer.update(dict.fromkeys(node.names, node))
    elif isinstance(node, ast.NamedExpr):
        if isinstance(scope.node, COMPREHENSIONS):
            scope.declared_outer[node.target.id] = ast.Nonlocal([node.target.id])
            scope.block.bindings.setdefault(node.target.id, [])
    elif isinstance(node, (ast.Yield, ast.YieldFrom)):
        scope.is_generator = True
    elif name := getattr(node, "name", None) or getattr(node, "rest", None):
        scope.bindings.setdefault(name, []).append(node)


def _move_declared_bindings(scopes: Scopes) -> None:
    for scope in scopes.module.walk():
        for name, declaration in scope.declared_outer.items():
            if scope.parent and name in scope.bindings:
                home = None if isinstance(declaration, ast.Global) else scope.parent.owner(name)
                (home or scopes.module).bindings.setdefault(name, []).extend(scope.bindings.pop(name))


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    listed = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs]
    return [parameter for parameter in (*listed, arguments.kwarg) if parameter]


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def last_name(node: ast.AST) -> str:
    """`b` in `b`, `a.b` and `a.b[0]`. Empty for any other expression."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def blocks_of(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The blocks directly inside a module or a statement, in their order."""
    for name in ("body", "handlers", "cases", "orelse", "finalbody"):
        parts = getattr(node, name, [])
        if name in ("handlers", "cases"):
            yield from (part.body for part in parts)
        else:
            yield parts


def statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """At any depth, each before those inside it."""
    for block in blocks_of(node):
        for statement in block:
            yield statement
            yield from statements_in(statement)


def first_line(statement: ast.stmt) -> int:
    """Its decorators count."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 1), getattr(node, "col_offset", 0)


def end_position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 1 << 30), getattr(node, "end_col_offset", 0)


def contains(outer: ast.AST, inner: ast.AST) -> bool:
    """For two nodes of one file."""
    return position(outer) <= position(inner) and end_position(inner) <= end_position(outer)
