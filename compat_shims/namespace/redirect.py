"""Give the shim to a program that imports `tensorflow`. Installed libraries keep the real one."""

import builtins
import importlib
import site
import sysconfig
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from compat_shims.legacy import keras_behaviour
from compat_shims.namespace.modules import ROOT, tf1

_STAYS_REAL = ("compat.v2.", "compiler.", "lite.python.", "tools.", "tsl.")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def redirect_imports(packages: Collection[str]) -> None:
    """Redirect the imports of all code that is not installed, and of the installed `packages`."""
    plain_import = builtins.__import__
    libraries = [Path(sysconfig.get_path("stdlib")), Path(site.getusersitepackages())]

    def is_program(names: Mapping[str, Any]) -> bool:
        package = str(names.get("__name__")).partition(".")[0]
        if package == "__main__" or package in packages:
            return True
        file = Path(names.get("__file__") or "")
        is_installed = _LIBRARY_FOLDERS.intersection(file.parts) or any(map(file.is_relative_to, libraries))
        return not is_installed and package != "compat_shims"

    def redirecting_import(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        target = None if level else _shim_name(name)
        if target is None or not globals or not is_program(globals):
            return plain_import(name, globals, locals, fromlist or (), level)
        module = plain_import(target, {}, None, fromlist or (), 0)
        if name.partition(".")[0] == "keras":
            keras_behaviour.assume_standalone()
        if fromlist:
            return module
        top_level: ModuleType = tf1 if name.startswith("tensorflow") else tf1.keras
        return top_level

    importlib.import_module(ROOT)
    builtins.__import__ = redirecting_import


def _shim_name(name: str) -> str | None:
    package, dot, rest = name.partition(".")
    if package in ("tensorflow", "tensorflow_core") and not f"{rest}.".startswith(_STAYS_REAL):
        return ROOT + dot + rest
    # To a TF1 program, `keras` is Keras 2.
    return f"{ROOT}.{name}" if package == "keras" else None
