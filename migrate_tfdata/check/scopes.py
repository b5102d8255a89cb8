"""The scopes of one module: where each name is bound and read, in the order in which Python does that."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from migrate_tfdata.trees import children, walk

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LATER = sys.maxsize
"""The time of a read in a function, when the scopes round it have bound all their names."""
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PROBING_ERRORS = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError")
_PROBING_TESTS = ("hasattr", "version", "VERSION", "Version")


class Reference(NamedTuple):
    """`name.attributes`, as seen after `time` statements of the module. An import is named by itself."""

    name: str
    attributes: tuple[str, ...] = ()
    time: int = LATER
    is_import: bool = False

    def then(self, attributes: tuple[str, ...]) -> Reference:
        return Reference(self.name, self.attributes + attributes, self.time, self.is_import)


class Binding(NamedTuple):
    time: int
    is_certain: bool
    """It is outside any branch, so it hides the bindings before it."""
    alias_of: Reference | None = None


def in_force(bindings: Iterable[Binding], time: int) -> Iterator[Binding]:
    """The bindings that were made before this time, latest first."""
    return reversed([binding for binding in bindings if binding.time < time])


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: Scope | None
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)
    nonlocals: set[str] = field(default_factory=set)

    def owner(self, name: str) -> Scope:
        """The scope whose variable this is. That is the module for builtins and undefined names too."""
        scope, is_global = self, False
        while scope.parent:
            is_global = is_global or name in scope.globals
            is_visible = scope is self or not isinstance(scope.node, ast.ClassDef)
            if is_visible and not is_global and name in scope.bindings:
                break
            scope = scope.parent
        return scope


class Context(NamedTuple):
    scope: Scope
    is_certain: bool = True
    is_probing: bool = False
    """The code tries out whether a name exists."""
    is_repeated: bool = False
    passed_over: tuple[range, ...] = ()
    """The times of the branches that cannot have run when this one does."""


class Read(NamedTuple):
    """A name with the attributes that follow it, and the call that they are the function of."""

    name: str
    attributes: tuple[str, ...]
    node: ast.expr
    call: ast.Call | None
    time: int
    context: Context


class Import(NamedTuple):
    dotted: str
    bound_to: str
    line: int
    is_probing: bool


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.tree, self.module = tree, Scope(tree, None)
        self.reads: list[Read] = []
        self.imports: list[Import] = []
        self.aliased: set[ast.AST] = set()
        """The expressions that are only given another name."""
        self._time = 0
        self._aliases: list[tuple[list[Binding], int, Read]] = []
        self._block(tree.body, Context(self.module))
        for bindings, index, read in self._aliases:
            bindings[index] = bindings[index]._replace(alias_of=self.reference(read))

    def reference(self, read: Read) -> Reference | None:
        """What a read comes to outside its function. None for a local variable that is no mere alias."""
        scope = read.context.scope
        owner = scope.owner(read.name)
        if owner is self.module:
            return Reference(read.name, read.attributes, read.time if scope is owner else LATER)
        binding = next(in_force(owner.bindings[read.name], read.time if scope is owner else LATER), None)
        return binding.alias_of.then(read.attributes) if binding and binding.alias_of else None

    def is_unbound(self, read: Read) -> bool:
        """Whether its own scope binds the name, but not on the way to this read."""
        scope, passed_over = read.context.scope, read.context.passed_over
        is_judged = isinstance(scope.node, FUNCTIONS) or (scope is self.module and passed_over)
        times = [binding.time for binding in scope.bindings.get(read.name, ())] if is_judged else []
        return bool(times) and all(
            time >= read.time or any(time in branch for branch in passed_over) for time in times
        )

    def reads_too_early(self) -> Iterator[Read]:
        """The reads of outer variables in a function that is called before they are bound."""
        first_calls: dict[tuple[Scope, str], int] = {}
        for read in self.reads:
            if read.call and not read.attributes:
                first_calls.setdefault((read.context.scope, read.name), read.time)
        for read in self.reads:
            scope = read.context.scope
            if scope.parent and isinstance(scope.node, FUNCTIONS) and read.name in scope.parent.bindings:
                time = first_calls.get((scope.parent, scope.node.name), LATER)
                is_outer = read.time < time and scope.owner(read.name) is scope.parent
                is_early = is_outer and not any(in_force(scope.parent.bindings[read.name], time))
                if is_early and not any(isinstance(node, ast.Yield) for node in walk(scope.node)):
                    yield read

    def _block(self, statements: list[ast.stmt], context: Context) -> None:
        for statement in statements:
            self._time += 1
            self._statement(statement, context)

    def _statement(self, node: ast.stmt, context: Context) -> None:
        if isinstance(node, ast.Assign):
            self._assignment(node, context)
        elif isinstance(node, (ast.Expr, ast.Return)):
            self._expressions([node.value], context)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            self._definition(node, context)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            self._import(node, context)
        elif isinstance(node, ast.Global):
            context.scope.globals.update(node.names)
        elif isinstance(node, ast.Nonlocal):
            context.scope.nonlocals.update(node.names)
        elif isinstance(node, ast.With):
            self._expressions(node.items, context)
            self._block(node.body, context)
        else:
            self._other_statement(node, context)

    def _assignment(self, node: ast.Assign, context: Context) -> None:
        self._expressions([node.value], context)
        target, read = node.targets[0], self.reads[-1] if self.reads else None
        self._expressions(node.targets, context)
        if read and read.node is node.value and isinstance(target, ast.Name):
            self.aliased.add(read.node)
            if bindings := context.scope.bindings.get(target.id):
                self._aliases.append((bindings, len(bindings) - 1, read))

    def _other_statement(self, node: ast.AST, context: Context) -> None:
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self.reads.append(Read(node.target.id, (), node.target, None, self._time, context))
        is_repeated = context.is_repeated or isinstance(node, (ast.For, ast.While))
        is_probing, start = context.is_probing or _probes(node), self._time + 1
        branch = Context(context.scope, False, is_probing, is_repeated, context.passed_over)
        if isinstance(node, ast.ExceptHandler) and node.name:
            self._bind(node.name, branch)
        for child in children(node):
            if isinstance(node, ast.If) and node.orelse and child is node.orelse[0] and not is_repeated:
                branch = branch._replace(passed_over=(*branch.passed_over, range(start, self._time + 1)))
            if isinstance(child, ast.stmt):
                self._block([child], branch)
            elif isinstance(child, (ast.ExceptHandler, ast.match_case)):
                self._time += 1
                self._other_statement(child, branch)
            else:
                self._expressions([child], branch)

    def _definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, context: Context
    ) -> None:
        self._expressions(node.decorator_list, context)
        self._bind(node.name, context)
        if isinstance(node, ast.ClassDef):
            self._expressions([*node.bases, *node.keywords], context)
            inner = Context(Scope(node, context.scope), True, context.is_probing)
        else:
            inner = self._function(node, context)
        self._block(node.body, inner)

    def _function(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, context: Context
    ) -> Context:
        self._expressions([*node.args.defaults, *node.args.kw_defaults], context)
        scope = Scope(node, context.scope)
        for name in parameter_names(node.args):
            scope.bindings[name] = [Binding(0, True)]
        return Context(scope, True, context.is_probing)

    def _import(self, node: ast.Import | ast.ImportFrom, context: Context) -> None:
        for alias in node.names:
            name, loaded, bound_to = import_of(node, alias)
            self.imports.append(Import(loaded, bound_to, node.lineno, context.is_probing))
            self._bind(name, context, Reference(bound_to, is_import=True))

    def _bind(self, name: str, context: Context, alias_of: Reference | None = None) -> None:
        scope = context.scope
        if name in scope.globals and scope.parent:
            # The function may be called at any time, or never.
            self.module.bindings.setdefault(name, []).append(Binding(0, False, alias_of))
        elif name not in scope.nonlocals:
            scope.bindings.setdefault(name, []).append(Binding(self._time, context.is_certain, alias_of))

    def _expressions(self, nodes: Iterable[ast.AST | None], context: Context) -> None:
        """This loop sees nearly every node of the program, so the commonest kinds come first."""
        stack = list(nodes)
        while stack:
            node = stack.pop()
            if node is None or isinstance(node, ast.Constant):
                continue
            if isinstance(node, ast.Call):
                stack += node.args
                stack += [keyword.value for keyword in node.keywords]
                stack.append(self._read(node.func, node, context))
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._bind(node.id, context)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                stack.append(node.value)
            elif isinstance(node, (ast.Name, ast.Attribute)):
                stack.append(self._read(node, None, context))
            elif isinstance(node, ast.Lambda):
                self._expressions([node.body], self._function(node, context))
            elif isinstance(node, _COMPREHENSIONS):
                self._comprehension(node, context)
            else:
                self._bind_within_statement(node, context)
                stack += children(node)

    def _comprehension(self, node: ast.expr, context: Context) -> None:
        parts = children(node)
        first = next(child for child in parts if isinstance(child, ast.comprehension))
        self._expressions([first.iter], context)
        inside = [first.target, *first.ifs, *(child for child in parts if child is not first)]
        self._expressions(inside, Context(Scope(node, context.scope), False, context.is_probing))

    def _bind_within_statement(self, node: ast.AST, context: Context) -> None:
        """The rest of the same statement can read these names."""
        if isinstance(node, ast.NamedExpr):
            scope = context.scope
            while scope.parent and isinstance(scope.node, _COMPREHENSIONS):
                scope = scope.parent
            scope.bindings.setdefault(node.target.id, []).append(Binding(self._time - 1, False))
        elif isinstance(node, ast.pattern):
            name = node.rest if isinstance(node, ast.MatchMapping) else vars(node).get("name")
            if name:
                context.scope.bindings.setdefault(name, []).append(Binding(self._time - 1, False))

    def _read(self, node: ast.expr, call: ast.Call | None, context: Context) -> ast.expr | None:
        """Returns what the attributes are taken from, unless that is a name."""
        root, attributes = split_attributes(node)
        if not isinstance(root, ast.Name):
            return root
        self.reads.append(Read(root.id, attributes, node, call, self._time, context))
        return None


def split_attributes(node: ast.expr) -> tuple[ast.expr, tuple[str, ...]]:
    attributes: tuple[str, ...] = ()
    while isinstance(node, ast.Attribute):
        attributes, node = (node.attr, *attributes), node.value
    return node, attributes


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, and nothing for an expression that ends in no name."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def parameter_names(arguments: ast.arguments) -> list[str]:
    listed = [
        *arguments.posonlyargs,
        *arguments.args,
        arguments.vararg,
        *arguments.kwonlyargs,
        arguments.kwarg,
    ]
    return [parameter.arg for parameter in listed if parameter]


def import_of(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str, str]:
    """The name that an import binds, the dotted name that it loads, and the one that it binds."""
    if isinstance(node, ast.Import):
        package = alias.name.partition(".")[0]
        return alias.asname or package, alias.name, alias.name if alias.asname else package
    module = "." * node.level + (node.module or "")
    dotted = module if alias.name == "*" else joined(module, (alias.name,))
    return alias.asname or alias.name, dotted, dotted


def joined(dotted: str, attributes: tuple[str, ...]) -> str:
    if not attributes:
        return dotted
    return dotted + ("" if dotted.endswith(".") else ".") + ".".join(attributes)


def _probes(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        names = (last_name(inner) for inner in walk(node.test))
        return any(word in name for name in names for word in _PROBING_TESTS)
    if isinstance(node, ast.Try):
        caught = (inner for handler in node.handlers if handler.type for inner in walk(handler.type))
        only_imports = all(isinstance(inner, (ast.Import, ast.ImportFrom)) for inner in node.body)
        return only_imports or any(last_name(inner) in _PROBING_ERRORS for inner in caught)
    return False
