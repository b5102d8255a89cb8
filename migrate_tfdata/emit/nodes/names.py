"""Give each new variable the first of its candidate names that means nothing else where it is read."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from keyword import iskeyword

from migrate_tfdata.analysis.modules import Module, reachable
from migrate_tfdata.analysis.scopes import Scope
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.vocabulary import unused_name
from migrate_tfdata.emit.nodes.candidates import for_renamed_wire
from migrate_tfdata.flow.graph import Graph, Wire
from migrate_tfdata.flow.selection import Selection


class Names:
    def __init__(self, selection: Selection, graph: Graph, drafts: Mapping[Module, Draft]) -> None:
        self.facts = selection.facts
        self.selection = selection
        self.graph = graph
        self.drafts = drafts
        self._chosen: dict[Hashable, str] = {}
        # The names that have been given out, by kind.
        self._shared: defaultdict[Scope, set[str]] = defaultdict(set)
        self._private: defaultdict[Scope, set[str]] = defaultdict(set)
        self._wires: defaultdict[Scope, set[str]] = defaultdict(set)
        self._attributes: set[str] = set()
        # Caches.
        self._bound: dict[Scope, set[str]] = {}
        self._lasting: dict[Scope, set[str]] = {}

    def variable(self, scope: Scope, key: Hashable, candidates: list[str], is_private: bool = False) -> str:
        """The same key gets the same name again. No inner function or other module reads a private one."""
        if (scope, key) in self._chosen:
            return self._chosen[scope, key]
        if is_private:
            name = unused_name(candidates, self._taken_for_private(scope))
            self._private[scope].add(name)
        else:
            name = unused_name(candidates, self._taken_for_shared(scope))
            self._shared[scope].add(name)
            self.reserve_for_importers(scope, name)
        self._chosen[scope, key] = name
        self._draft(scope).new_names.add(name)
        return name

    def attribute(self, key: Hashable, candidates: list[str]) -> str:
        if key not in self._chosen:
            self._chosen[key] = unused_name(candidates, self._lasting_attributes | self._attributes)
            self._attributes.add(self._chosen[key])
        return self._chosen[key]

    def wire(self, wire: Wire, scope: Scope, taken: set[str], noun: str) -> str:
        """Wires live only from a take to its use, so each use may have the same names again."""
        if wire.scope:
            name = wire.name
            is_reserved = name in ("iter", "next")  # The new code calls these.
        else:
            name = wire.name.lstrip("_")
            is_reserved = hasattr(builtins, name) or iskeyword(name)
        if not name or name in taken or is_reserved:
            name = unused_name(for_renamed_wire(name, noun), taken)
        self._wires[scope].add(name)
        return name

    def reserve_for_importers(self, scope: Scope, name: str) -> None:
        for importer in self._importers(scope):
            self._shared[importer].add(name)

    # The names that are taken.

    def taken(self, scope: Scope) -> set[str]:
        """The names that mean something in a scope once its graph code is gone."""
        shared = (self._shared[inner] for inner in scope.walk())
        return self.lasting(scope).union(self._outside(scope), self._private[scope], *shared)

    def _taken_for_private(self, scope: Scope) -> set[str]:
        given = self._wires[scope] | self._private[scope] | self._shared[scope]
        return self.lasting(scope) | self._outside(scope) | given

    def _taken_for_shared(self, scope: Scope) -> set[str]:
        taken = set[str]()
        for reader in (scope, *self._importers(scope)):
            taken |= self.taken(reader) | self._inside(reader)
        for inner in scope.walk():
            taken |= self._private[inner] | self._wires[inner]
        for outer in _enclosing(scope):
            taken |= self._wires[outer]
        return taken

    def _outside(self, scope: Scope) -> set[str]:
        names = {*self._draft(scope).imports, *scope.declared_outer}
        for outer in _enclosing(scope):
            names |= self.lasting(outer).difference(scope.bindings) | self._shared[outer]
        return names

    def _inside(self, scope: Scope) -> set[str]:
        """An inner function that has a name of its own could not see ours."""
        functions = (inner for inner in scope.walk() if inner is not scope and inner.block is inner)
        return {name for function in functions for name in self.lasting(function)}

    def _importers(self, scope: Scope) -> list[Scope]:
        """The modules that may come to import a new global by its name."""
        if scope.parent:
            return []
        _, *importers = reachable([self.facts.module_of_scope(scope)], lambda one: one.modules.importers[one])
        scopes = (importer.syntax.scopes.module for importer in importers)
        return [importer for importer in scopes if importer in self.selection.active]

    def _draft(self, scope: Scope) -> Draft:
        return self.drafts[self.facts.module_of_scope(scope)]

    # The author's names that stay.

    def bound(self, scope: Scope) -> set[str]:
        """The variables that a scope still binds."""
        if scope not in self._bound:
            self._bound[scope] = {
                name for name, nodes in scope.bindings.items() if not all(map(self._is_gone, nodes))
            }
        return self._bound[scope]

    def is_bound_around(self, scope: Scope, name: str) -> bool:
        is_bound = any(name in self.bound(one) for one in (scope, *_enclosing(scope)))
        return is_bound or self._draft(scope).may_come_with_a_star(name)

    def lasting(self, scope: Scope) -> set[str]:
        """The variables that a scope still binds, and those that code in it still reads from there."""
        if scope not in self._lasting:
            visible = (None, scope, *_enclosing(scope))
            self._lasting[scope] = self.bound(scope) | {
                read.root.id
                for inner in scope.walk()
                for read in inner.reads
                if not self._is_gone(read.root) and inner.owner(read.root.id) in visible
            }
        return self._lasting[scope]

    def _is_gone(self, node: ast.AST) -> bool:
        if isinstance(node, ast.alias):
            return node in self.graph.removal.parts
        is_gone = self.selection.is_gone_definition(node) or self.selection.is_gone_node(node)
        return is_gone and node not in self._spec_variables

    @cached_property
    def _spec_variables(self) -> set[ast.AST]:
        return self.graph.spec_variables()

    @cached_property
    def _lasting_attributes(self) -> set[str]:
        names = set[str]()
        for draft in self.drafts.values():
            scopes = draft.syntax.scopes
            names.update(node.attr for node in scopes.attributes if not self._is_gone(node))
            for scope in scopes.module.walk():
                if isinstance(scope.node, ast.ClassDef):
                    names.update(scope.bindings)
        return names


def _enclosing(scope: Scope) -> Iterator[Scope]:
    while scope.parent:
        scope = scope.parent
        yield scope


def variable_reads(scope: Scope, name: str) -> dict[ast.Name, Scope]:
    """Each place that reads a variable of a scope, with the scope in which that place stands."""
    readers = (inner for inner in scope.walk() if inner.owner(name) is scope)
    return {read.root: inner for inner in readers for read in inner.reads if read.root.id == name}


def is_visible_elsewhere(module: Module, scope: Scope, name: str) -> bool:
    """Whether an import, an attribute or a declaration may name a variable, so that it keeps its name."""
    is_importable = scope.parent is None and bool(module.modules.importers[module])
    is_declared = any(name in inner.declared_outer for inner in scope.walk())
    return is_importable or is_declared or isinstance(scope.node, ast.ClassDef)
