"""The names by which a module's new code reaches TensorFlow, the shims and other libraries.

Each is the module's own name where it has one. Otherwise a free name is chosen, and imported later.
"""

import builtins
import keyword
from collections.abc import Collection
from functools import cached_property

from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.summary import alias_of
from migrate_tfdata.symbols.fates import SHIM, ApiName, api_name

HELPERS_MODULE = "compat_shims.data"
SECOND_VERSION = ".compat.v2"


class Vocabulary:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.syntax = module.syntax
        self.needs_shim = False
        self.new_names: set[str] = set()
        """The variables that new code binds."""
        self.imports: dict[str, tuple[str, str | None]] = {}
        """For each name that new code may use: the module to import, and the name to take from it."""

    @cached_property
    def all_names(self) -> set[str]:
        return self.syntax.scopes.module.names()

    def outside_name(self, name: str) -> str | None:
        """What a module-level name stands for in another project."""
        dotted = alias_of(name, self.syntax.scopes.module, self.syntax.scopes)
        return dotted and self.module.modules.outside_name(self.module, dotted)

    @cached_property
    def tf(self) -> str:
        """The name of the `tensorflow` package, once any import of compat.v1 has been changed to it."""
        for version in self._versions_that_become_tf2():
            if name := self._name_of_tensorflow([version]):
                return name
        if self.needs_shim and self.module.dialect is Dialect.TF1:
            return f"{self.shim_name or self.shim}{SECOND_VERSION}"
        return self._import("tf", "tensorflow")

    def _versions_that_become_tf2(self) -> list[int | None]:
        """None stands for a plain `import tensorflow`."""
        if not self.needs_shim:
            return [None, 2, 1]
        return [2] if self.module.dialect is Dialect.TF1 else [None, 2]

    @cached_property
    def shim_name(self) -> str | None:
        """The module's own name for the shim, or for the package that becomes the shim."""
        return self._name_of_tensorflow([None, 1] if self.module.dialect is Dialect.TF1 else [1])

    def _name_of_tensorflow(self, versions: list[int | None]) -> str | None:
        """The module's shortest name for one of these versions of the package."""
        packages = [ApiName("", version) for version in versions]
        for name in sorted(self.all_names, key=len):
            if api_name(self.outside_name(name) or "") in packages and not self._is_shadowed(name):
                return name
        return None

    @cached_property
    def shim(self) -> str:
        return self.library(SHIM, "tf1")

    def bridge(self, name: str) -> str:
        """A name of `compat_shims`. Such names as `Model` and `inputs` are often the author's own too."""
        is_in_use = name in self.all_names or name in self.new_names
        if is_in_use and self.outside_name(name) != f"compat_shims.{name}":
            return f"{self.library('compat_shims', 'compat_shims')}.{name}"
        return self.member("compat_shims", name)

    def library(self, dotted: str, usual_name: str) -> str:
        for name in sorted(self.all_names):
            if self.outside_name(name) == dotted and not self._is_shadowed(name):
                return name
        return self._import(usual_name, dotted)

    @cached_property
    def numpy(self) -> str:
        return self.library("numpy", "np")

    def helper(self, name: str) -> str:
        return self.member(HELPERS_MODULE, name)

    def member(self, module: str, name: str) -> str:
        if self.outside_name(name) == f"{module}.{name}" and not self._is_shadowed(name):
            return name
        if api_name(self.outside_name(name) or "") and not (self._is_shadowed(name) or self.needs_shim):
            # The import of TensorFlow's function of this name goes, and the helper takes its place.
            self.imports[name] = (module, name)
        return self._import(name, module, name)

    def builtin(self, name: str) -> str:
        is_rebound = any(name in scope.bindings for scope in self.syntax.scopes.module.walk())
        if is_rebound or self.may_come_with_a_star(name):
            return f"{self.library('builtins', 'builtins')}.{name}"
        return name

    def may_come_with_a_star(self, name: str) -> bool:
        """Whether `from module import *` may bind the name to something of the project."""
        sources = reachable([self.module], lambda one: one.imported if one.summary.stars else ())
        return any(name in source.summary.exports for source in sources[1:])

    def _is_shadowed(self, name: str) -> bool:
        scopes = self.syntax.scopes
        meaning = alias_of(name, scopes.module, scopes)
        binders = (scope for scope in scopes.module.walk() if scope.parent and name in scope.bindings)
        return any(alias_of(name, scope, scopes) != meaning for scope in binders)

    def _import(self, wanted: str, module: str, member: str | None = None) -> str:
        for name, source in self.imports.items():
            if source == (module, member):
                return name
        name = unused_name([wanted], self.all_names | self.new_names)
        self.imports[name] = (module, member)
        return name


def unused_name(candidates: list[str], taken: Collection[str]) -> str:
    numbered = (f"{candidates[0]}_{number}" for number in range(2, len(taken) + 3))
    return next(
        name
        for name in (*candidates, *numbered)
        if name not in taken and not keyword.iskeyword(name) and not hasattr(builtins, name)
    )
