"""The places where one module uses Keras: its names, and the methods of its models."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from compat_shims.provided.keras_calls import BUNDLED, STANDALONE
from migrate_tfdata.analysis.modules import reachable
from migrate_tfdata.analysis.scopes import FUNCTIONS, Read, position, statements_in
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.values import Opaque, atoms
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.arguments import ArgumentList
from migrate_tfdata.rules.names.assignments import assigned_values, bindings_of
from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.fates import SHIM, keras_path
from migrate_tfdata.symbols.keras import keras_name

_MAKES_A_MODEL = ("Model", "Sequential", "applications.", "models.")
# No other common library has methods of these names.
_ONLY_OF_MODELS = names(
    """evaluate_generator fit_generator get_layer load_weights predict_generator predict_on_batch save_weights
    test_on_batch train_on_batch"""
)
_DEEPEST_SEARCH = 4


class KerasName(NamedTuple):
    read: Read
    imported: str
    """The dotted name as this module's imports spell it."""
    outside: str
    """The same, after the project's own re-exports."""
    name: str
    """Its name below `tf_keras`, or an empty string."""

    @property
    def package(self) -> str:
        return STANDALONE if self.outside.startswith("keras") else BUNDLED

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]


class MethodCall(NamedTuple):
    call: ast.Call
    receiver: ast.expr
    name: str


class KerasUsage:
    def __init__(self, draft: Draft, package: str) -> None:
        self.draft, self.syntax, self.package = draft, draft.syntax, package
        self.library = f"{SHIM}.keras" if draft.needs_shim else "tf_keras"
        self.edited_calls: dict[ast.Call, ArgumentList] = {}
        self.names: dict[ast.AST, KerasName] = {}
        self.foreign: dict[ast.AST, str] = {}
        """The names of other libraries."""
        module = draft.module
        for _, read, dotted in imported_reads(self.syntax.scopes):
            outside = module.modules.outside_name(module, dotted) or ""
            if path := keras_path(outside):
                self.names[read.node] = KerasName(read, dotted, outside, keras_name(path, on_shim=True) or "")
            elif outside:
                self.foreign[read.node] = outside

    def name_of(self, node: ast.AST) -> str:
        return self.names[node].name if node in self.names else ""

    def calls(self, *prefixes: str) -> list[tuple[KerasName, ast.Call]]:
        """In the order written."""
        found = [
            (one, one.read.call)
            for one in self.names.values()
            if one.read.call and one.name.startswith(prefixes)
        ]
        return sorted(found, key=lambda pair: position(pair[1]))

    def spell(self, name: str) -> str:
        """A name below `tf_keras`, for new code. An import of the whole of Keras has moved there."""
        draft = self.draft
        for root, bindings in sorted(self.syntax.scopes.module.bindings.items()):
            outside = draft.outside_name(root) or ""
            if keras_path(outside) == "keras" and isinstance(bindings[0], ast.alias):
                return f"{root}.{name}"
        return f"{draft.library(self.library, 'keras')}.{name}"

    def arguments(self, call: ast.Call, reason: str) -> ArgumentList:
        self.draft.explain(call, Code.KERAS_2, reason)
        if call not in self.edited_calls:
            self.edited_calls[call] = ArgumentList(self.draft, call)
        return self.edited_calls[call]

    def replace(self, node: ast.AST, code: str, reason: str) -> None:
        self.draft.explain(node, Code.KERAS_2, reason)
        self.draft.edits.append(self.draft.text.edit(node, code))

    def refusal(self, node: ast.AST, reason: str, code: Code = Code.SHIMMED) -> RefusalError:
        return RefusalError(self.draft.module, node, reason, code)

    @cached_property
    def _method_calls(self) -> list[MethodCall]:
        parents = self.syntax.parents
        return [
            MethodCall(call, node.value, node.attr)
            for node in sorted(self.syntax.scopes.attributes, key=position)
            if isinstance(call := parents[node], ast.Call) and call.func is node
            if node not in self.names and node not in self.foreign
        ]

    def method_calls(self, *wanted: str) -> list[MethodCall]:
        """On any object."""
        return [one for one in self._method_calls if one.name in wanted]

    def model_calls(self, *wanted: str) -> list[MethodCall]:
        """On objects that may be models, for a change that only a model's arguments can call for."""
        return [
            one
            for one in self.method_calls(*wanted)
            if self.is_model(one.receiver) or self._may_be_model(one)
        ]

    def _may_be_model(self, method: MethodCall) -> bool:
        return method.name not in self._own_methods and not any(
            one.func in self.foreign for one in self._makers(method.receiver)
        )

    @cached_property
    def _own_methods(self) -> set[str]:
        modules = reachable([self.draft.module], lambda one: one.imported)
        return {routine.name for module in modules for routine in module.summary.routines if routine.owner}

    def is_model(self, node: ast.expr) -> bool:
        origins = [
            keras_name(atom.origin) or ""
            for atom in atoms(self.draft.values.get(node, ()), Opaque)
            if keras_path(atom.origin)
        ]
        made = [self.name_of(call.func) for call in self._makers(node)]
        if made and all(name.startswith(_MAKES_A_MODEL) for name in made):
            return True
        if not made and origins and all(name.startswith(_MAKES_A_MODEL) for name in origins):
            return True
        if any(call.func in self.foreign for call in self._makers(node)):
            return False
        places = set(bindings_of(self.syntax, node))
        return any(
            ast.unparse(one.receiver) == ast.unparse(node)
            and places == set(bindings_of(self.syntax, one.receiver))
            for one in self._telling_calls
        )

    @cached_property
    def _telling_calls(self) -> list[MethodCall]:
        """Those that only a model can be given."""
        compiles = [
            one for one in self.method_calls("compile") if len(one.call.args) + len(one.call.keywords) > 1
        ]
        return [
            one
            for one in (*self.method_calls(*_ONLY_OF_MODELS), *compiles)
            if one.name not in self._own_methods
        ]

    def _makers(self, node: ast.expr, depth: int = 0) -> Iterator[ast.Call]:
        """The calls whose result an expression may be, through this module's variables and functions."""
        sources = list(assigned_values(self.syntax, node))
        if isinstance(node, ast.Call):
            functions = [one for one in bindings_of(self.syntax, node.func) if isinstance(one, FUNCTIONS)]
            returns = (
                one
                for function in functions
                for one in statements_in(function)
                if isinstance(one, ast.Return)
            )
            sources = [one.value for one in returns if one.value]
            if node.func in self.names or node.func in self.foreign:
                yield node
        for source in sources if depth < _DEEPEST_SEARCH else ():
            yield from self._makers(source, depth + 1)

    @cached_property
    def strings(self) -> list[tuple[ast.Constant, str]]:
        """In the order written."""
        found = [
            (node, node.value)
            for node in self.syntax.parents
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]
        return sorted(found, key=lambda pair: position(pair[0]))

    def mentions(self, *words: str) -> list[tuple[ast.AST, str]]:
        """As a string, a function or a class, since Keras takes all three. In the order written."""
        spelled = [*self.strings, *((node, one.last_name) for node, one in self.names.items())]
        wanted = {word.replace("_", ""): word for word in words}
        found: list[tuple[ast.AST, str]] = [
            (node, wanted[key]) for node, text in spelled if (key := text.replace("_", "").lower()) in wanted
        ]
        return sorted(found, key=lambda pair: position(pair[0]))
