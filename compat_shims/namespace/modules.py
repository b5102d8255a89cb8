"""The modules of the TF1 API: `tf.compat.v1`, overlaid with the tables in `provided`."""

import sys
from collections.abc import Iterator, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import tensorflow as tf

from compat_shims import provided, usage
from compat_shims.namespace.lookup import ABSENT, find, source_of
from compat_shims.namespace.missing import Missing
from compat_shims.provided import tf1_names
from compat_shims.scopes.adoption import adopt_if_importing

ROOT = "compat_shims.v1"
# 1.15 let programs import these, but did not list them in `tf`.
_UNLISTED = {"core", "examples", "python"}
_stored = vars(ModuleType)["__dict__"].__get__


class Namespace(ModuleType):
    """One module of the TF1 API. Names are not stored as attributes, so that each use can be recorded."""

    def __init__(self, path: str) -> None:
        name = f"{ROOT}.{path}" if path else ROOT
        super().__init__(name, f"tf.{path} of TensorFlow 1.15." if path else "The TensorFlow 1.15 API.")
        _stored(self).update(
            __spec__=ModuleSpec(name, None, is_package=True),
            __package__=name,
            _shim_path=path,
            _shim_found={},
        )

    @property
    def __path__(self) -> list[str]:  # type: ignore[override]
        # Each `from ... import` reads this, from the frame of the importer.
        adopt_if_importing(sys._getframe(1))
        return []

    @property
    def __dict__(self) -> "_Members":  # type: ignore[override]
        return _Members(self)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self._star_names()
        value = self._shim_found.get(name, ABSENT)
        if value is ABSENT:
            value = self._find(name)
            self._remember(name, value)
        usage.record(f"tf.{self._below(name)}", sys._getframe(1))
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        # The import system stores each submodule on its package.
        if not (isinstance(value, ModuleType) and sys.modules.get(f"{self.__name__}.{name}") is value):
            self._assign(name, value)

    def __dir__(self) -> list[str]:
        prefix = self._below("")
        names = {
            row.removeprefix(prefix).partition(".")[0] for row in provided.ROWS if row.startswith(prefix)
        }
        if (source := source_of(self._shim_path)) is not None:
            names.update(name for name in dir(source) if not name.startswith("__"))
        if place := tf1_names.place(self._shim_path):
            names.update(tf1_names.members_of(place.path))
        return sorted(names if self._shim_path else names - _UNLISTED)

    def _below(self, name: str) -> str:
        return f"{self._shim_path}.{name}" if self._shim_path else name

    def _remember(self, name: str, value: Any) -> None:
        self._shim_found[name] = value

    def _assign(self, name: str, value: Any) -> None:
        _stored(self)[name] = value

    def _star_names(self) -> list[str]:
        names = [name for name in self.__dir__() if not name.startswith("_")]
        if place := tf1_names.place(self._shim_path):
            names = [name for name in names if name in tf1_names.names_in(place.path) and name != "python"]
        # The table also lists what a module imported for itself, which must not hide the program's `np`.
        return [name for name in names if not isinstance(getattr(self, name), Missing)]

    def _find(self, name: str) -> Any:
        path = self._below(name)
        if path in ("compat.v1", "compat.v2"):
            return tf1 if name == "v1" else tf.compat.v2
        absent = f"module {self.__name__!r} has no attribute {name!r}"
        if name.startswith("__") and path not in provided.ROWS:
            raise AttributeError(absent)
        place = tf1_names.place(path)
        if place is not None and place.is_module:
            return namespace(path)
        if (value := find(path)) is not ABSENT:
            return namespace(path) if isinstance(value, ModuleType) else value
        if provided.leads_to_a_row(path):
            return namespace(path)
        advice = provided.advice_when_missing(path)
        if place is not None or (advice and not tf1_names.is_covered(path)):
            return Missing(f"tf.{path}", advice or "")
        raise AttributeError(f"{absent}, and TensorFlow 1.15 had none. {advice}" if advice else absent)


class _Members(Mapping[str, Any]):
    """Programs pick a function by name with `tf.nn.__dict__[name]`. Only what is read gets loaded."""

    def __init__(self, module: Namespace) -> None:
        self._module = module

    def __getitem__(self, name: str) -> Any:
        try:
            return getattr(self._module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self._module, name, value)

    def __iter__(self) -> Iterator[str]:
        return iter(dir(self._module))

    def __len__(self) -> int:
        return len(dir(self._module))


class _PrivateNamespace(Namespace):
    """A module below `tensorflow.python` or `tensorflow.core`, whose globals programs read and patch."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        # Some are imported only for what they register, such as gradients or protocol buffers.
        _stored(self).update(_shim_source=source_of(path), _shim_displaced={})

    def _remember(self, name: str, value: Any) -> None:
        if isinstance(value, Namespace | Missing):
            super()._remember(name, value)

    def _assign(self, name: str, value: Any) -> None:
        source = self._shim_source
        if hasattr(source, name):
            # TensorFlow gets its own object back, even where the program saw the shim's and restores that.
            seen, own = self._shim_displaced.setdefault(name, (getattr(self, name), getattr(source, name)))
            setattr(source, name, own if value is seen else value)
        super()._assign(name, value)


def namespace(path: str) -> Namespace:
    return _PrivateNamespace(path) if tf1_names.is_private(path) else Namespace(path)


tf1: Any = Namespace("")
"""The names of `compat_shims.v1`, for a module that chooses its own scopes."""
