"""What only Python 2 can run, in a file that Python 3 can parse."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from migrate_tfdata.files.conversion import TODO_MARK
from migrate_tfdata.python2.guards import guarded_nodes
from migrate_tfdata.python2.lists import iterators_used_as_lists
from migrate_tfdata.python2.names import (
    BUILTINS,
    BYTE_CODECS,
    CALLED_BUILTINS,
    MEMBERS,
    METHODS,
    MODULES,
    Change,
    Sign,
)
from migrate_tfdata.python2.survey import Survey
from migrate_tfdata.python2.tree import Tree, last_name

_Found = Iterator[tuple[ast.expr | ast.stmt | ast.alias, str, Change]]
_ITERATOR_MAKERS = ("open", "enumerate", "reversed", "csv.reader", "csv.DictReader", "os.walk")


class Signs:
    def __init__(self, path: Path, tree: Tree, survey: Survey) -> None:
        self.path, self.tree, self.survey = path, tree, survey

    @cached_property
    def guarded(self) -> set[ast.AST]:
        return guarded_nodes(self.tree)

    @cached_property
    def found(self) -> list[Sign]:
        tree = self.tree
        found = [*self._builtins(), *self._imports(), *self._methods(), *self._forms()]
        found += iterators_used_as_lists(tree)
        signs = {
            Sign(*tree.position(node), subject, change)
            for node, subject, change in found
            if node not in self.guarded
        }
        # The columns of a pandas table had `iteritems` on Python 3 too.
        if all(sign.subject == "`.iteritems()`" for sign in signs) and "pandas" in tree.text:
            return []
        return sorted(signs, key=lambda sign: sign[:3])

    def _builtins(self) -> _Found:
        for scope in self.tree.scopes.module.walk():
            for read in scope.reads:
                name = read.root.id
                is_called = read.call and not read.attributes
                change = BUILTINS.get(name) or (CALLED_BUILTINS.get(name) if is_called else None)
                if change and not scope.owner(name) and not self._may_be_provided(name):
                    yield read.root, f"`{name}`", change

    def _may_be_provided(self, name: str) -> bool:
        is_patched = re.search(rf"builtins?(?:__)?\W+{name}\W* =|globals\(\)\W+{name}\W* =", self.tree.text)
        return bool(is_patched) or self.survey.star_may_bind(self.path, name)

    def _imports(self) -> _Found:
        implicit = {one.name for one in self.survey.implicit_relative_imports(self.path)}
        for alias, name in self.tree.imports.items():
            module = name.partition(".")[0]
            if name in implicit:
                change = Change(f"import it as `.{module}`", "import")
                yield alias, f"importing `{module}` from the same package without a dot", change
            elif module in MODULES and module not in self.survey.module_names:
                yield alias, f"the module `{module}`", MODULES[module]
            elif name in MEMBERS:
                yield alias, f"`{name}`", MEMBERS[name]
        members = {name.rpartition(".")[2] for name in MEMBERS}
        for node in self.tree.scopes.attributes:
            if (
                node.attr in members
                and (name := self.tree.dotted(node)) in MEMBERS
                and self._is_standard(node)
            ):
                yield node, f"`{name}`", MEMBERS[name]

    def _is_standard(self, member: ast.Attribute) -> bool:
        """A project's own `types` or `string` is another module."""
        return not self.survey.files_of(self.path, self.tree.dotted(member.value))

    def _methods(self) -> _Found:
        for call in self.tree.calls:
            if not isinstance(call.func, ast.Attribute):
                continue
            name, receiver = call.func.attr, call.func.value
            if name in METHODS and len(call.args) == int(name == "has_key") and not self.survey.defines(name):
                yield call, f"`.{name}()`", METHODS[name]
            elif name == "next" and not call.args and self._is_builtin_iterator(receiver):
                yield call, "`.next()`", Change("use `next(iterator)`", "next")
            elif name in ("decode", "encode") and not self.tree.dotted(receiver):
                match call.args:
                    case [ast.Constant(str() as codec)] if codec in BYTE_CODECS:
                        yield call, f"`.{name}({codec!r})`", Change(f"use `codecs.{name}`, on bytes")

    def _is_builtin_iterator(self, node: ast.expr) -> bool:
        values = self.tree.assigned(node) if isinstance(node, ast.Name) else [node]
        return bool(values) and all(map(self._makes_builtin_iterator, values))

    def _makes_builtin_iterator(self, value: ast.expr | None) -> bool:
        if not isinstance(value, ast.Call):
            return isinstance(value, ast.GeneratorExp)
        maker = self.tree.dotted(value.func)
        if maker == "iter":
            # The iterators of tf.data and of other libraries can have a `next`.
            return all(isinstance(one, ast.List | ast.Tuple | ast.ListComp) for one in value.args)
        functions = [
            scope
            for node, scope in self.tree.scopes.by_node.items()
            if isinstance(node, ast.FunctionDef)
            and node.name == last_name(value.func)
            and not node.decorator_list
        ]
        is_own_generator = bool(functions) and all(scope.is_generator for scope in functions)
        return maker in _ITERATOR_MAKERS or maker.startswith("itertools.") or is_own_generator

    def _forms(self) -> _Found:
        for node in self.tree.parents:
            match node:
                case ast.BinOp(ast.Name("print"), ast.RShift()):
                    yield node, "`print >>file`", Change("use `print(..., file=file)`", "print")
                case ast.BinOp(ast.Call(ast.Name("print"))) | ast.Attribute(ast.Call(ast.Name("print"))):
                    yield (
                        node,
                        "`print` with code after its brackets",
                        Change("move the closing bracket to the end", "print"),
                    )
                case ast.Call(ast.Name("range" | "xrange"), bounds) if "division" not in self.tree.futures:
                    for bound in bounds:
                        is_division = isinstance(bound, ast.BinOp) and isinstance(bound.op, ast.Div)
                        if is_division and TODO_MARK + self.tree.quote(bound) not in self.tree.text:
                            yield bound, "`/` in a bound of `range`", Change("use `//`")
                case ast.Call(function, _, keywords) if last_name(function) in ("sort", "sorted"):
                    if any(keyword.arg == "cmp" for keyword in keywords):
                        yield (
                            node,
                            "sorting with `cmp=`",
                            Change("use `key=functools.cmp_to_key(...)`", "sorted"),
                        )
