"""Bind the lost names again, for a program that runs unedited."""

import importlib
import importlib.abc
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np

from compat_shims.libraries.moved import MOVED, OWN_NAMES

_HOMES = {name.rpartition(".")[0] for name in MOVED} | OWN_NAMES.keys()
_LOST_MODULES = {name for name, new in MOVED.items() if new in ("numpy", "compat_shims.scipy_misc")}


def restore_lost_names() -> None:
    """SciPy and Pillow are imported only when the program asks for something of theirs."""
    if any(isinstance(finder, _Finder) for finder in sys.meta_path):
        return
    # This one is still there, but no longer reads bytes.
    vars(np)["fromstring"] = resolve_name(MOVED["numpy.fromstring"])
    for name in _LOST_MODULES:
        sys.modules.pop(name, None)
    for home in _HOMES & sys.modules.keys():
        _add_lost_names(sys.modules[home])
    sys.meta_path.insert(0, _Finder())


def _add_lost_names(module: ModuleType) -> None:
    home = module.__name__
    earlier: Callable[[str], Any] | None = vars(module).get("__getattr__")

    def find(name: str) -> Any:
        dotted = f"{home}.{name}"
        if dotted in _LOST_MODULES:
            return importlib.import_module(dotted)
        if dotted in MOVED:
            return resolve_name(MOVED[dotted])
        is_numpys = home in OWN_NAMES and name not in OWN_NAMES[home] and not name.startswith("_")
        if is_numpys and (name in vars(np) or f"numpy.{name}" in MOVED):
            return getattr(np, name)
        if home in _LOST_MODULES and name != "__path__":
            return getattr(importlib.import_module(MOVED[home]), name)
        if earlier:
            return earlier(name)
        raise AttributeError(f"module {home!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = find
    if module is np:
        # For `from numpy import *`, which never brought in the names of builtins and modules.
        new_names = {old: new for old, new in MOVED.items() if old.rpartition(".")[0] == home}
        starred = (old for old, new in new_names.items() if new.startswith(("numpy.", "compat_shims.")))
        vars(np)["__all__"] = sorted({*np.__all__, *(old.rpartition(".")[2] for old in starred)})


class _Finder:
    """Stands in for the modules that are gone, and adds the lost names to the others as they are imported."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in _LOST_MODULES:
            return ModuleSpec(name, _Loader(None), is_package=True)
        spec = PathFinder.find_spec(name, path) if name in _HOMES else None
        if spec:
            spec.loader = _Loader(spec.loader)
        return spec


class _Loader(importlib.abc.Loader):
    def __init__(self, real: importlib.abc.Loader | None) -> None:
        self._real = real

    def exec_module(self, module: ModuleType) -> None:
        if self._real:
            self._real.exec_module(module)
        _add_lost_names(module)
