"""The names that the variables of a slice get in the function that it moves to."""

import ast
import builtins
from keyword import iskeyword

from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Site, Variable
from migrate_tfdata.analysis.values import Dataset, Placeholder, atoms
from migrate_tfdata.edits.draft import unused_name
from migrate_tfdata.edits.lowering.context import Lowering
from migrate_tfdata.edits.lowering.kept_feeds import placeholder_name
from migrate_tfdata.edits.spans import Text


class SliceNames:
    def __init__(self, lowering: Lowering, site: Site) -> None:
        self.lowering, self.site = lowering, site
        self.placeholders: dict[Placeholder, str] = {}
        self.given: dict[object, str] = {}
        self._wanted: dict[str, str] = {}

    def placeholder(self, placeholder: Placeholder) -> str:
        if placeholder not in self.placeholders:
            self.placeholders[placeholder] = self._unused(
                placeholder, placeholder_name(placeholder), "tensor"
            )
        return self.placeholders[placeholder]

    def variable(self, variable: Variable) -> str:
        value = self.lowering.definitions[variable][-1].value if variable in self.lowering.definitions else ()
        name = variable.name if variable.scope else variable.name.lstrip("_")
        is_plain = bool(atoms(value, Dataset)) or not any(
            self.lowering.is_graph(found.value) for found in self.lowering.definitions[variable]
        )
        return self._unused(variable, name, "" if is_plain else "tensor")

    def _unused(self, key: object, name: str, suffix: str) -> str:
        if key not in self.given:
            scope = self.site.frame.scope
            taken = self.lowering.plain_names(scope) | set(self.given.values()) | set(scope.declared_outer)
            if not (isinstance(key, Variable) and key.owner is self.site.frame):
                taken |= self.lowering.plain_names(scope.module) & set(scope.module.bindings)
            is_own = name == "_" or (
                name not in taken and isinstance(key, Variable) and key.scope is not None
            )
            self.given[key] = (
                name if is_own else unused_name([name, f"{name}_{suffix}" if suffix else name], taken)
            )
            self._wanted[self.given[key]] = name
        return self.given[key]

    def restored(self, function: str) -> str:
        """In a function of its own, a variable can have the author's name if nothing else there has it."""
        for given, wanted in self._wanted.items():
            text, nodes = Text(function), list(ast.walk(ast.parse(function)))
            uses = [node for node in nodes if _name_of(node) == given]
            rivals = [node for node in nodes if _name_of(node) == wanted]
            # A parameter that is only converted can hold the result.
            is_converted = [type(node) for node in rivals] == [ast.arg, ast.Name] and any(
                isinstance(node, ast.Assign) and node.targets[0] in uses and contains(node, rivals[1])
                for node in nodes
            )
            if (is_converted or not rivals) and not hasattr(builtins, wanted) and not iskeyword(wanted):
                function = text.render(text.edit(node, wanted) for node in uses)
        return function

    def spare(self, candidates: list[str]) -> str:
        """A name that neither this slice nor its scope uses."""
        return unused_name(
            candidates,
            self.lowering.plain_names(self.site.frame.scope)
            | set(self.site.frame.scope.declared_outer)
            | set(self.placeholders.values()),
        )


def _name_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.FunctionDef):
        return node.name
    return node.id if isinstance(node, ast.Name) else node.arg if isinstance(node, ast.arg) else None
