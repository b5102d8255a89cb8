"""Imports, aliases and declarations that the rewritten code has no more use for."""

import ast
from collections.abc import Iterator

from compat_shims.provided import provides
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope, Scopes, blocks_of, find_scopes, statements_in
from migrate_tfdata.analysis.summary import alias_values, imported_name
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import comments, indentation_of
from migrate_tfdata.edits.spans import Edit, Span, Text
from migrate_tfdata.files.source import parse
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.rename import survives
from migrate_tfdata.symbols.fates import ApiName, Fate, api_name, is_absl, is_private, verdict
from migrate_tfdata.symbols.private import private_name_exists

_V1 = ApiName("", 1)


class Leftovers:
    def __init__(self, draft: Draft, code: str) -> None:
        self.draft, self.module, self.text = draft, draft.module, Text(code)
        self.tree = draft.syntax.tree if code == draft.text.text else parse(code)
        self.scopes = draft.syntax.scopes if code == draft.text.text else find_scopes(self.tree)

    def edits(self) -> Iterator[Edit]:
        before, read_now = self.module.syntax.scopes, _read_variables(self.scopes)
        read_before = read_now if before is self.scopes else _read_variables(before)
        were_read = {(_title(scope), name) for scope, name in read_before}
        aliased = set(alias_values(self.scopes).values())
        dropped: dict[ast.Import | ast.ImportFrom, list[ast.alias]] = {}
        for scope in self.scopes.module.walk():
            for name, bindings in scope.bindings.items():
                # A name that we import anew is no longer read from its old binding.
                is_read = name == "*" or ((scope, name) in read_now and name not in self.draft.imports)
                is_left_over = (
                    not is_read and (_title(scope), name) in were_read and not self._is_exported(scope, name)
                )
                for alias in (binding for binding in bindings if isinstance(binding, ast.alias)):
                    statement = self.scopes.imports[alias]
                    if self._imports_v1(alias) and (is_read or self._is_exported(scope, name)):
                        yield self.text.edit(statement, f"import tensorflow as {name}")
                    elif not is_read and self._import_can_go(alias, is_left_over):
                        dropped.setdefault(statement, []).append(alias)
                        if not is_left_over:
                            self._explain(statement, "nothing uses this import, and it would fail on TF2")
                if len(bindings) == 1 and (is_left_over or self.scopes.aliases.get(bindings[0]) in aliased):
                    yield from self._assignment_edits(scope, bindings[0], is_read, is_left_over)
            yield from self._idle_declarations(scope)
        for statement, aliases in dropped.items():
            if len(aliases) == len(statement.names) and self._loads_own_module(statement):
                aliases.pop()
            if len(aliases) == len(statement.names):
                yield without(self.text, self.tree, statement)
            elif aliases:
                yield from self.text.removing(
                    [*map(self.text.span, statement.names)], [*map(self.text.span, aliases)]
                )

    def _explain(self, statement: ast.stmt, why: str) -> None:
        """At the same statement of the original. One that a rule has changed has its reason already."""
        code = ast.unparse(statement)
        for old in statements_in(self.draft.syntax.tree):
            if type(old) is type(statement) and ast.unparse(old) == code:
                self.draft.explanations.setdefault((old, Code.TF2_NAME), why)

    def _loads_own_module(self, statement: ast.Import | ast.ImportFrom) -> bool:
        """Whether it takes an outside name from a module of the project, which may do more as it loads."""
        dotted = imported_name(statement.names[-1], statement)
        modules = self.module.modules
        return bool(modules.load(self.module, dotted)[0] and modules.outside_name(self.module, dotted))

    def _is_exported(self, scope: Scope, name: str) -> bool:
        importers = self.module.modules.importers[self.module] if scope.parent is None else []
        is_wanted = scope.parent is None and name in self.draft.exports
        return (
            is_wanted
            or isinstance(scope.node, ast.ClassDef)
            or any(self._takes(one, name) for one in importers)
        )

    def _takes(self, importer: Module, name: str) -> bool:
        modules, summary = self.module.modules, importer.summary
        starred = (modules.load(importer, f"{star}*")[0] for star in summary.stars)
        named = (dotted for dotted in (*summary.imports, *summary.uses) if name in dotted.split(".")[1:])
        return any(self.module in loaded for loaded in starred) or any(
            dotted.startswith("*.") or modules.load(importer, dotted)[1] for dotted in named
        )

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

    def _assignment_edits(
        self, scope: Scope, target: ast.AST, is_read: bool, is_left_over: bool
    ) -> Iterator[Edit]:
        body = getattr(scope.node, "body", None)
        statements = (node for node in body if isinstance(node, ast.Assign)) if isinstance(body, list) else ()
        assignment = next((node for node in statements if node.targets == [target]), None)
        if assignment is None:
            return
        spelled = ast.unparse(assignment.value)
        api = api_name(self.draft.outside_name(ast.unparse(target)) or "")
        is_stale = target in self.scopes.aliases and self._is_stale(api) and not (api and is_absl(api.name))
        if (
            api
            and is_stale
            and verdict(api.name).fate is Fate.COMPAT
            and self._is_exported(scope, ast.unparse(target))
        ):
            if spelled != (kept := f"{self.draft.tf}.compat.v1.{api.name}"):
                yield self.text.edit(assignment.value, kept)
        elif is_read and is_stale and spelled.endswith(".compat.v1"):
            yield self.text.edit(assignment.value, spelled.removesuffix(".compat.v1"))
        elif (is_left_over and _is_plain(assignment.value)) or (is_stale and not is_read):
            self._explain(assignment, "nothing uses this any more")
            yield without(self.text, self.tree, assignment)

    def _idle_declarations(self, scope: Scope) -> Iterator[Edit]:
        """`global x`, where the function no longer mentions x."""
        if not scope.declared_outer:
            return
        title = getattr(scope.node, "name", "")
        namesakes = (
            old for old in self.draft.syntax.scopes.module.walk() if getattr(old.node, "name", "") == title
        )
        idle = {name for old in namesakes for name in _mentioned(old)} - _mentioned(scope)
        for declaration in dict.fromkeys(scope.declared_outer.values()):
            kept = [name for name in declaration.names if name not in idle]
            if kept != declaration.names:
                self._explain(declaration, "the function no longer mentions all of these names")
            if not kept:
                yield without(self.text, self.tree, declaration)
            elif kept != declaration.names:
                yield self.text.edit(declaration, f"{type(declaration).__name__.lower()} {', '.join(kept)}")


def _title(scope: Scope | None) -> tuple[str, ...]:
    """What tells a scope from the others, in the old text and in the new one."""
    if scope is None or scope.parent is None:
        return ()
    name = scope.node.name if isinstance(scope.node, (*FUNCTIONS, ast.ClassDef)) else ""
    return (*_title(scope.parent), name)


def _mentioned(scope: Scope) -> set[str]:
    return {node.id for node in ast.walk(scope.node) if isinstance(node, ast.Name)}


def _read_variables(scopes: Scopes) -> set[tuple[Scope | None, str]]:
    names = ((scope, {read.root.id for read in scope.reads}) for scope in scopes.module.walk())
    return {(scope.owner(name), name) for scope, read in names for name in read}


def _is_plain(value: ast.expr) -> bool:
    calls = (ast.unparse(node.func) for node in ast.walk(value) if isinstance(node, ast.Call))
    return all(name.startswith("output_") or name.endswith(("TensorShape", "TensorSpec")) for name in calls)


def without(text: Text, tree: ast.Module, statement: ast.stmt, keeps_comments: bool = True) -> Edit:
    """Its comments stay, and so does something in its block."""
    span, lines = text.span(statement), text.line_span(statement.lineno, statement.end_lineno or 0)
    blocks = (block for node in (tree, *statements_in(tree)) for block in blocks_of(node))
    rest = text.text[span.end : lines.end].strip()
    if [statement] in blocks or not text.starts_its_line(statement) or rest.startswith(";"):
        return text.edit(statement, "pass")
    indent = indentation_of(text.lines[statement.lineno - 1])
    kept = "".join(f"{indent}{comment}\n" for comment in comments(text[lines].strip()) if keeps_comments)
    is_alone = (
        not kept and text.text[: lines.start].endswith("\n\n") and text.text[lines.end :].startswith("\n")
    )
    return text.edit(Span(lines.start - is_alone, lines.end), kept)
