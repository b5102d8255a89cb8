"""How code in one call can spell a new variable that another call makes."""

import ast

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope, contains, position
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Atom, Container, Instance, ProjectModule
from migrate_tfdata.flow.graph import Home, Route
from migrate_tfdata.flow.selection import Selection


class Routes:
    def __init__(self, selection: Selection) -> None:
        self.selection, self.facts = selection, selection.facts
        self._homes: dict[Scope, Home] = {}

    def home(self, scope: Scope) -> Home:
        if scope not in self._homes:
            frame = self.facts.frames[scope][0]
            keeper = self.keeper(frame)
            holder = spell_object(frame, keeper, None) if isinstance(keeper, Instance) else None
            self._homes[scope] = Home(
                scope,
                holder,
                keeper.scope if isinstance(keeper, Frame) else None,
                self.selection.records[keeper][1] if isinstance(keeper, Container) else None,
            )
        return self._homes[scope]

    def keeper(self, frame: Frame) -> Instance | Frame | Container | None:
        """The object or the outer scope in which a call left its tensors or its iterator."""
        for found in frame.definitions.values():
            if found.variable and found.variable.owner is not frame and self.selection.is_gone(found.value):
                return found.variable.owner
        return next(
            (
                one
                for one, (home, _) in self.selection.records.items()
                if home is frame and isinstance(one, Container)
            ),
            None,
        )

    def between(self, user: Frame, maker: Frame, at: ast.AST) -> Route | None:
        if maker in user.closures() and not isinstance(maker.scope.node, ast.ClassDef):
            return Route()
        if isinstance(maker.scope.node, ast.Module):
            return self._through_import(user, maker, at)
        keeper = self.keeper(maker)
        if isinstance(keeper, Instance):
            owner = spell_object(user, keeper, at) if self.home(maker.scope).holder else None
            return Route(f"{owner}.", is_stored=True) if owner else None
        if isinstance(keeper, Container):
            record = spell_object(user, keeper, at)
            return Route(record=record) if record else None
        if keeper and keeper in user.closures():
            return Route(is_stored=True)
        route = self._through_import(user, keeper, at) if keeper and not keeper.function else None
        return Route(route.prefix, is_stored=True) if route and not route.imports else None

    def _through_import(self, user: Frame, maker: Frame, at: ast.AST) -> Route | None:
        places = (atom for value in user.values.values() for atom in value if isinstance(atom, ProjectModule))
        for place in dict.fromkeys(places):
            imports = self._imports(user.module.modules.at(place.place), maker.module, [user.module])
            if imports is not None and (spelled := spell_object(user, place, at)):
                return Route(f"{spelled}.", imports=imports)
        imports = self._imports(user.module, maker.module, [])
        return Route(imports=imports) if imports else None

    def _imports(
        self, module: Module | None, home: Module, seen: list[Module]
    ) -> tuple[ast.ImportFrom, ...] | None:
        """The statements through which a module gets names from another, perhaps by way of further ones."""
        if module is home:
            return ()
        if module is None or module in seen or module not in self.selection.modules:
            return None
        syntax, found = module.syntax, []
        for statement in dict.fromkeys(syntax.scopes.imports.values()):
            if isinstance(statement, ast.ImportFrom) and syntax.parents[statement] is syntax.tree:
                place = module.modules.load(module, "." * statement.level + (statement.module or ""))[1]
                further = self._imports(module.modules.at(place) if place else None, home, [*seen, module])
                found += [] if further is None else [(statement, *further)]
        return min(found, key=len, default=None)


def spell_object(frame: Frame, wanted: Atom, at: ast.AST | None) -> str | None:
    """A name, or a chain of attributes, that is this object at node `at`."""
    for outer in frame.closures():
        if outer.function and outer.receiver is wanted and isinstance(wanted, Instance):
            return next(iter(outer.arguments))
    statement = frame.module.syntax.statement_of(at) if at and at is not frame.scope.node else None
    chains = [
        (node, root) for node, value in frame.values.items() if value == (wanted,) and (root := _root(node))
    ]
    chains.sort(key=lambda chain: (not (statement and contains(statement, chain[0])), position(chain[0])))
    for node, root in chains:
        owner = frame.scope.owner(root.id)
        variables = (found.variable for found in frame.reaching.get(root, ()))
        if owner is None or any(one and one.scope is not owner for one in variables):
            continue
        first, *others = owner.bindings[root.id]
        is_bound = owner is not frame.scope or not statement or position(first) < position(statement)
        if (statement and contains(statement, node)) or (is_bound and not others):
            return ast.unparse(node)
    return None


def _root(node: ast.AST) -> ast.Name | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node if isinstance(node, ast.Name) else None
