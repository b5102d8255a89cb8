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
            home = self._homes[scope] = Home(scope)
            frame = self.facts.frames[scope][0]
            match self.keeper(frame):
                case Instance() as instance:
                    home.holder = spell_object(frame, instance, None)
                case Frame() as outer:
                    home.outer = outer.scope
                case Container() as record:
                    _, home.record = self.selection.records[record]
        return self._homes[scope]

    def keeper(self, frame: Frame) -> Instance | Frame | Container | None:
        """The object, the outer scope or the record in which a call left its tensors or its iterator."""
        owners = []
        for found in frame.definitions.values():
            owner = found.variable.owner if found.variable else frame
            is_local = owner is frame or (isinstance(owner, Instance) and owner.is_dict)
            if not is_local and self.selection.is_gone(found.value):
                owners.append(owner)
        if owners:
            # A method's own object is the one that its other methods can reach.
            return next((owner for owner in owners if owner is frame.receiver), owners[0])
        for record, (home, _) in self.selection.records.items():
            if home is frame and isinstance(record, Container):
                return record
        return None

    def between(self, user: Frame, maker: Frame, at: ast.AST) -> Route | None:
        """None if the user's code at this node cannot reach the maker's variables."""
        if maker in user.closures() and not isinstance(maker.scope.node, ast.ClassDef):
            return Route()
        if isinstance(maker.scope.node, ast.Module):
            return self._through_import(user, maker, at)
        match self.keeper(maker):
            case Instance() as instance if self.home(maker.scope).holder:
                if owner := spell_object(user, instance, at):
                    return Route(f"{owner}.", is_stored=True)
            case Container() as record:
                if spelled := spell_object(user, record, at):
                    return Route(record=spelled)
            case Frame() as outer if outer in user.closures():
                return Route(is_stored=True)
            case Frame(function=None) as module:
                # `from module import name` would copy the global before the call has set it.
                route = self._through_import(user, module, at)
                if route and not route.imports:
                    return Route(route.prefix, is_stored=True)
        return None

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
        if module is None or module in seen:
            return None
        is_rewritten, found = module in self.selection.modules, []
        if not is_rewritten and "__all__" in module.syntax.scopes.module.bindings:
            return None
        for statement in module.syntax.tree.body:
            # A star passes a new name on without an edit.
            if isinstance(statement, ast.ImportFrom) and (is_rewritten or statement.names[0].name == "*"):
                place = module.modules.load(module, "." * statement.level + (statement.module or ""))[1]
                further = self._imports(module.modules.at(place) if place else None, home, [*seen, module])
                if further is not None:
                    found.append((statement, *further) if is_rewritten else further)
        return min(found, key=len, default=None)


def spell_object(frame: Frame, wanted: Atom, at: ast.AST | None) -> str | None:
    """A name, or a chain of attributes, that is this object at node `at`."""
    for outer in frame.closures():
        if outer.function and outer.receiver is wanted and isinstance(wanted, Instance):
            return next(iter(outer.arguments))
    statement = frame.module.syntax.statement_of(at) if at and at is not frame.scope.node else None
    spellings = [node for node, value in frame.values.items() if value == (wanted,) and _root(node)]
    spellings.sort(key=position)
    in_statement = [node for node in spellings if statement and contains(statement, node)]
    for node in (*in_statement, *spellings):
        bindings = _bindings_of(frame, node)
        if bindings is not None and (node in in_statement or _is_settled(frame, *bindings, statement)):
            return ast.unparse(node)
    return None


def _bindings_of(frame: Frame, chain: ast.AST) -> tuple[Scope, list[ast.AST]] | None:
    """Those of the variable with which a chain begins. None if it is not one that the whole frame sees."""
    root = _root(chain)
    owner = frame.scope.owner(root.id) if root else None
    if root is None or owner is None:
        return None
    if any(found.variable and found.variable.scope is not owner for found in frame.reaching.get(root, ())):
        return None
    return owner, owner.bindings[root.id]


def _is_settled(frame: Frame, owner: Scope, bindings: list[ast.AST], statement: ast.stmt | None) -> bool:
    """Whether a variable has got its only value by the time of a statement."""
    if len(bindings) != 1:
        return False
    return owner is not frame.scope or statement is None or position(bindings[0]) < position(statement)


def _root(node: ast.AST) -> ast.Name | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node if isinstance(node, ast.Name) else None
