"""Imports, aliases and declarations that the rewritten code has no more use for."""

import ast
from collections.abc import Iterator

from compat_shims.provided import provides
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import Scope, Scopes, find_scopes, statements_in
from migrate_tfdata.analysis.summary import alias_values, imported_name
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.removal import without
from migrate_tfdata.edits.spans import Edit, Text
from migrate_tfdata.files.source import parse
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import body_of, name_of
from migrate_tfdata.rules.names.rename import survives
from migrate_tfdata.symbols.fates import ApiName, Fate, api_name, is_absl, is_private, verdict
from migrate_tfdata.symbols.private import private_name_exists

_V1 = ApiName("", 1)


class Leftovers:
    """It compares a module's new text with its original."""

    def __init__(self, draft: Draft, code: str) -> None:
        self.draft, self.module, self.text = draft, draft.module, Text(code)
        is_original = code == draft.text.text
        self.tree = draft.syntax.tree if is_original else parse(code)
        self.scopes = draft.syntax.scopes if is_original else find_scopes(self.tree)
        self._read_now = _read_variables(self.scopes)
        read_before = self._read_now if is_original else _read_variables(draft.syntax.scopes)
        self._read_before = {(_title(scope), name) for scope, name in read_before}

    def edits(self) -> Iterator[Edit]:
        aliases = set(alias_values(self.scopes).values())
        for scope in self.scopes.module.walk():
            for name, bindings in scope.bindings.items():
                if len(bindings) != 1:
                    continue
                if self._is_left_over(scope, name) or self.scopes.aliases.get(bindings[0]) in aliases:
                    yield from self._assignment_edits(scope, name)
            yield from self._declaration_edits(scope)
        yield from self._import_edits()

    def _explain(self, statement: ast.stmt, why: str) -> None:
        """At the same statement of the original. One that a rule has changed has its reason already."""
        code = ast.unparse(statement)
        for old in statements_in(self.draft.syntax.tree):
            if type(old) is type(statement) and ast.unparse(old) == code:
                self.draft.explanations.setdefault((old, Code.TF2_NAME), why)

    # Who needs a name.

    def _is_read(self, scope: Scope, name: str) -> bool:
        """A name that we import anew is no longer read from its old binding."""
        return name == "*" or ((scope, name) in self._read_now and name not in self.draft.imports)

    def _is_left_over(self, scope: Scope, name: str) -> bool:
        """Whether it has lost its readers. What the author left unused stays."""
        if self._is_read(scope, name):
            return False
        return (_title(scope), name) in self._read_before and not self._is_exported(scope, name)

    def _is_exported(self, scope: Scope, name: str) -> bool:
        if scope.parent:
            return isinstance(scope.node, ast.ClassDef)
        importers = self.module.modules.importers[self.module]
        return name in self.draft.exports or any(self._takes(importer, name) for importer in importers)

    def _takes(self, importer: Module, name: str) -> bool:
        """Whether another module may take this name from ours."""
        modules, summary = self.module.modules, importer.summary
        if any(self.module in modules.load(importer, f"{star}*")[0] for star in summary.stars):
            return True
        named = (dotted for dotted in (*summary.imports, *summary.uses) if name in dotted.split(".")[1:])
        return any(dotted.startswith("*.") or modules.load(importer, dotted)[1] for dotted in named)

    def _is_stale(self, api: ApiName | None) -> bool:
        """Whether importing or naming this would fail."""
        if api is None or api.name == "*" or not self.module.dialect.builds_graphs:
            return False
        if api.name.startswith("keras") and self.draft.needs_shim:
            return False
        if is_private(api.name):
            return not (private_name_exists(api.name) or (self.draft.needs_shim and provides(api.name)))
        if self.draft.needs_shim:
            return verdict(api.name).fate is Fate.GONE and not provides(api.name)
        return not survives(api)

    # Imports.

    def _import_edits(self) -> Iterator[Edit]:
        dropped: dict[ast.Import | ast.ImportFrom, list[ast.alias]] = {}
        for scope, name, alias in _imported_names(self.scopes):
            statement = self.scopes.imports[alias]
            is_read, is_left_over = self._is_read(scope, name), self._is_left_over(scope, name)
            if self._imports_v1(alias) and (is_read or self._is_exported(scope, name)):
                yield self.text.edit(statement, f"import tensorflow as {name}")
            elif not is_read and self._import_can_go(alias, is_left_over):
                dropped.setdefault(statement, []).append(alias)
                if not is_left_over:
                    self._explain(statement, "nothing uses this import, and it would fail on TF2")
        for statement, aliases in dropped.items():
            if len(aliases) == len(statement.names) and self._loads_own_module(statement):
                aliases.pop()
            if len(aliases) == len(statement.names):
                yield without(self.text, self.tree, statement)
            else:
                yield from self.text.removing_nodes(
                    {one: self.text.span(one) for one in statement.names}, aliases
                )

    def _loads_own_module(self, statement: ast.Import | ast.ImportFrom) -> bool:
        """Whether it takes an outside name from a module of the project, which may do more as it loads."""
        dotted = imported_name(statement.names[-1], statement)
        modules = self.module.modules
        return bool(modules.load(self.module, dotted)[0] and modules.outside_name(self.module, dotted))

    def _imports_v1(self, alias: ast.alias) -> bool:
        statement = self.scopes.imports[alias]
        api = api_name(imported_name(alias, statement))
        return api == _V1 and self._is_stale(api) and len(statement.names) == 1

    def _import_can_go(self, alias: ast.alias, is_left_over: bool) -> bool:
        statement = self.scopes.imports[alias]
        dotted = imported_name(alias, statement)
        outside = self.module.modules.outside_name(self.module, dotted)
        api = api_name(outside or "")
        if api == _V1 and (self.draft.needs_shim or api_name(dotted) is None):
            return is_left_over and not self.draft.needs_shim
        # Importing one of the project's own modules may do something.
        return self._is_stale(api) or (is_left_over and (outside is not None or len(statement.names) > 1))

    # Assignments and declarations.

    def _assignment_edits(self, scope: Scope, name: str) -> Iterator[Edit]:
        """For a variable that is bound once."""
        assignment = _only_assignment(scope, name)
        if assignment is None:
            return
        api = api_name(self.draft.outside_name(name) or "")
        is_alias = assignment.targets[0] in self.scopes.aliases
        if is_alias and api and self._is_stale(api) and not is_absl(api.name):
            yield from self._stale_alias_edits(scope, name, assignment, api)
        elif self._is_left_over(scope, name) and _is_plain(assignment.value):
            yield self._without(assignment)

    def _stale_alias_edits(self, scope: Scope, name: str, alias: ast.Assign, api: ApiName) -> Iterator[Edit]:
        spelled = ast.unparse(alias.value)
        if verdict(api.name).fate is Fate.COMPAT and self._is_exported(scope, name):
            if spelled != (kept := f"{self.draft.tf}.compat.v1.{api.name}"):
                yield self.text.edit(alias.value, kept)
        elif not self._is_read(scope, name):
            yield self._without(alias)
        elif spelled.endswith(".compat.v1"):
            yield self.text.edit(alias.value, spelled.removesuffix(".compat.v1"))

    def _without(self, assignment: ast.Assign) -> Edit:
        self._explain(assignment, "nothing uses this any more")
        return without(self.text, self.tree, assignment)

    def _declaration_edits(self, scope: Scope) -> Iterator[Edit]:
        """For `global x`, where the function no longer mentions x."""
        if not scope.declared_outer:
            return
        namesakes = (old for old in self.draft.syntax.scopes.module.walk() if name_of(old) == name_of(scope))
        idle = {name for old in namesakes for name in _mentioned(old)} - _mentioned(scope)
        for declaration in dict.fromkeys(scope.declared_outer.values()):
            kept = [name for name in declaration.names if name not in idle]
            if kept == declaration.names:
                continue
            self._explain(declaration, "the function no longer mentions all of these names")
            if kept:
                keyword = "global" if isinstance(declaration, ast.Global) else "nonlocal"
                yield self.text.edit(declaration, f"{keyword} {', '.join(kept)}")
            else:
                yield without(self.text, self.tree, declaration)


def _imported_names(scopes: Scopes) -> Iterator[tuple[Scope, str, ast.alias]]:
    for scope in scopes.module.walk():
        for name, bindings in scope.bindings.items():
            yield from ((scope, name, node) for node in bindings if isinstance(node, ast.alias))


def _only_assignment(scope: Scope, name: str) -> ast.Assign | None:
    """One inside a block counts only if it sets a flag, such as the one that ended a loop."""
    if scope.block is not scope:
        return None
    for statement in statements_in(scope.node):
        if isinstance(statement, ast.Assign) and statement.targets == scope.bindings[name]:
            is_flag = isinstance(statement.value, ast.Constant) and isinstance(statement.value.value, bool)
            return statement if is_flag or statement in body_of(scope) else None
    return None


def _title(scope: Scope | None) -> tuple[str, ...]:
    """What tells a scope from the others, in the old text and in the new one."""
    if scope is None or scope.parent is None:
        return ()
    return (*_title(scope.parent), name_of(scope))


def _mentioned(scope: Scope) -> set[str]:
    return {node.id for node in ast.walk(scope.node) if isinstance(node, ast.Name)}


def _read_variables(scopes: Scopes) -> set[tuple[Scope | None, str]]:
    names = ((scope, {read.root.id for read in scope.reads}) for scope in scopes.module.walk())
    return {(scope.owner(name), name) for scope, read in names for name in read}


def _is_plain(value: ast.expr) -> bool:
    """Whether it calls nothing but what describes an element."""
    calls = (ast.unparse(node.func) for node in ast.walk(value) if isinstance(node, ast.Call))
    return all(name.startswith("output_") or name.endswith(("TensorShape", "TensorSpec")) for name in calls)
