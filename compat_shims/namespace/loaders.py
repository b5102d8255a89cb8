"""Give an installed library's modules an `__import__` of their own. Nothing changes for other code."""

import builtins
import sys
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


class OwnImportLoader(SourceFileLoader):
    def __init__(self, fullname: str, path: str, own_import: Callable[..., Any]) -> None:
        super().__init__(fullname, path)
        self._own_import = own_import

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._own_import}
        super().exec_module(module)


def load_with(
    package: str, own_import: Callable[..., Any], loader: type[OwnImportLoader] = OwnImportLoader
) -> None:
    """From now on, `own_import` serves the `import` statements of `package` and of the modules in it."""
    sys.meta_path.insert(0, _Finder(package, own_import, loader))


class _Finder(MetaPathFinder):
    def __init__(self, package: str, own_import: Callable[..., Any], loader: type[OwnImportLoader]) -> None:
        self._prefix, self._own_import, self._loader = f"{package}.", own_import, loader

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path) if f"{fullname}.".startswith(self._prefix) else None
        if spec is not None and spec.origin is not None:
            spec.loader = self._loader(fullname, spec.origin, self._own_import)
        return spec
