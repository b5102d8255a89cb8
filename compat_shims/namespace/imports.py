"""Let `import` find the modules below `compat_shims.v1`."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from compat_shims.namespace.modules import ROOT, namespace
from compat_shims.provided import tf1_names


class _Finder(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(f"{ROOT}."):
            return None
        package, _, name = fullname.rpartition(".")
        module = getattr(sys.modules[package], name, None)
        path = fullname.removeprefix(f"{ROOT}.")
        if not isinstance(module, ModuleType) and tf1_names.was_importable(path):
            module = namespace(path)  # A function of the same name hides it.
        return ModuleSpec(fullname, self, loader_state=module) if isinstance(module, ModuleType) else None

    def exec_module(self, module: ModuleType) -> None:
        # Returned from `create_module`, the shared module would get this import's spec.
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state


def install() -> None:
    sys.meta_path.insert(0, _Finder())
