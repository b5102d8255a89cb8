"""The names of new variables. Each is the author's own where that is free."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from keyword import iskeyword

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.graph import Call, Op, Take, Wire


class Names:
    def __init__(self, rewrite: Builder, drafts: Mapping[Module, Draft]) -> None:
        self.facts, self.selection, self.graph, self.drafts = (
            rewrite.facts,
            rewrite.selection,
            rewrite.graph,
            drafts,
        )
        self._names: dict[Hashable, str] = {}
        self._given: defaultdict[Scope, set[str]] = defaultdict(set)
        self._private: defaultdict[Scope, set[str]] = defaultdict(set)
        self._wires: dict[Scope, set[str]] = {}
        self._bound: dict[Scope, set[str]] = {}
        self._lasting: dict[Scope, set[str]] = {}
        self._attributes: set[str] = set()

    def variable(self, scope: Scope, key: Hashable, candidates: list[str], is_private: bool = False) -> str:
        """No inner function reads a private variable, so those are free to have the same name."""
        if (scope, key) not in self._names:
            if is_private:
                taken = self.lasting(scope).union(
                    self._outside(scope), self._wires.get(scope, ()), self._private[scope], self._given[scope]
                )
            else:
                related = (*scope.walk(), *_enclosing(scope))
                inner = (self._private[one] for one in scope.walk())
                taken = self.taken(scope).union(
                    self._names_inside(scope), *inner, *(self._wires.get(one, ()) for one in related)
                )
                taken = taken.union(
                    *map(self.taken, self._importers(scope)), *map(self._names_inside, self._importers(scope))
                )
            name = self._names[scope, key] = unused_name(candidates, taken)
            self.reserve_for_importers(scope, [] if is_private else [name])
            (self._private if is_private else self._given)[scope].add(name)
            self.drafts[self.facts.module_of_scope(scope)].new_names.add(name)
        return self._names[scope, key]

    def reserve_for_importers(self, scope: Scope, names: list[str]) -> None:
        for importer in self._importers(scope):
            self._given[importer].update(names)

    def _importers(self, scope: Scope) -> list[Scope]:
        """The modules that may come to import a new global by its name."""
        module = self.facts.module_of_scope(scope)
        users = (
            reachable([module], lambda one: one.modules.importers[one])[1:] if scope.parent is None else []
        )
        return [
            one.syntax.scopes.module for one in users if one.syntax.scopes.module in self.selection.active
        ]

    def attribute(self, key: Hashable, candidates: list[str]) -> str:
        if key not in self._names:
            self._names[key] = unused_name(candidates, self._lasting_attributes | self._attributes)
            self._attributes.add(self._names[key])
        return self._names[key]

    def wire(self, wire: Wire, scope: Scope, taken: set[str], fallback: str) -> str:
        """Wires live only from a take to its use, so each use may have the same names again."""
        name = wire.name if wire.scope else wire.name.lstrip("_")
        is_own = (wire.scope is not None and name not in ("iter", "next")) or not (
            hasattr(builtins, name) or iskeyword(name)
        )
        if not name or name in taken or not is_own:
            name = unused_name([f"{name}_tensor"] if name else [fallback, "item"], taken)
        self._wires.setdefault(scope, set()).add(name)
        return name

    def taken(self, scope: Scope) -> set[str]:
        """The names that mean something in a scope once its graph code is gone."""
        given = (self._given[one] for one in scope.walk())
        return self.lasting(scope).union(self._outside(scope), self._private[scope], *given)

    def _outside(self, scope: Scope) -> set[str]:
        draft = self.drafts[self.facts.module_of_scope(scope)]
        names = {
            name for outer in _enclosing(scope) for name in self.lasting(outer) if name not in scope.bindings
        }
        return names.union(
            draft.imports, scope.declared_outer, *(self._given[outer] for outer in _enclosing(scope))
        )

    def bound(self, scope: Scope) -> set[str]:
        """The author's variables that stay."""
        if scope not in self._bound:
            self._bound[scope] = {
                name for name, nodes in scope.bindings.items() if not all(map(self._is_gone, nodes))
            }
        return self._bound[scope]

    def lasting(self, scope: Scope) -> set[str]:
        if scope not in self._lasting:
            reads = (
                (inner, read.root)
                for inner in scope.walk()
                for read in inner.reads
                if not self._is_gone(read.root)
            )
            outside = (None, scope, *_enclosing(scope))
            self._lasting[scope] = {
                *self.bound(scope),
                *(name.id for inner, name in reads if inner.owner(name.id) in outside),
            }
        return self._lasting[scope]

    def _names_inside(self, scope: Scope) -> set[str]:
        """An inner function that has a name of its own could not see ours."""
        return {
            name
            for child in scope.children
            for inner in child.walk()
            if inner.block is inner
            for name in self.lasting(inner)
        }

    def _is_gone(self, node: ast.AST) -> bool:
        is_gone = self.selection.is_gone_definition(node) or self.selection.is_gone_node(node)
        return is_gone and node not in self._specs

    @cached_property
    def _specs(self) -> set[ast.AST]:
        """The variables that stay, to hold a `TensorSpec`."""
        steps = [
            *self.graph.specs,
            *(op for call in self.graph.specs if isinstance(call, Call) for op in call.function.use.steps),
        ]
        spelled = (
            part
            for step in steps
            if isinstance(step, (Take, Call))
            for node in step.spelled
            for part in ast.walk(node)
        )
        return {*spelled, *(node for step in steps if isinstance(step, Op) for node in step.targets)}

    @cached_property
    def _lasting_attributes(self) -> set[str]:
        scopes = [draft.syntax.scopes for draft in self.drafts.values()]
        classes = (
            scope for one in scopes for scope in one.module.walk() if isinstance(scope.node, ast.ClassDef)
        )
        attributes = {node.attr for one in scopes for node in one.attributes if not self._is_gone(node)}
        return attributes.union(*(scope.bindings for scope in classes))


def _enclosing(scope: Scope) -> Iterator[Scope]:
    while scope.parent:
        scope = scope.parent
        yield scope
