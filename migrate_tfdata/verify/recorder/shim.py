"""Put the old side's TF1 modules on compat_shims. They are imported late, since they need TensorFlow 2."""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from typing import Any

from .job import job


def needs_shim(module_globals: dict[str, Any]) -> bool:
    file = module_globals.get("__file__")
    return isinstance(file, str) and "-packages" not in file and os.path.realpath(file) in job.files_on_shim


def enter() -> None:
    from compat_shims.__main__ import enter_tf1, restore_numpy_names

    if job.all_on_shim:
        enter_tf1([])
        return
    importlib.import_module("compat_shims.install")
    from compat_shims.namespace.redirect import redirect_imports
    from compat_shims.scopes.adoption import adopt_if_importing

    restore_numpy_names()
    plain: Any = builtins.__import__
    redirect_imports([])
    redirecting: Any = builtins.__import__

    def import_by_dialect(name: str, globals: Any = None, *args: Any, **kwargs: Any) -> Any:
        if name.partition(".")[0] not in ("tensorflow", "keras") or not needs_shim(globals or {}):
            return plain(name, globals, *args, **kwargs)
        adopt_if_importing(sys._getframe(1))
        return redirecting(name, globals, *args, **kwargs)

    builtins.__import__ = import_by_dialect
