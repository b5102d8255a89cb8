"""Find, read and check the table `[tool.migrate-tfdata]`."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from migrate_tfdata.findings import Code
from migrate_tfdata.settings.selectors import SettingsError, closest, ignored, selected
from migrate_tfdata.terminal import shown

DIALECTS = ("tf1", "tf2")
OUTPUT_FORMATS = ("text", "github", "json", "sarif")


@dataclass(frozen=True)
class Settings:
    """What one source says, the table or the flags. None is for what it leaves open."""

    folder: Path
    """Where the patterns of `exclude` start."""
    select: frozenset[Code] | None = None
    ignore: frozenset[Code] = frozenset()
    exclude: tuple[str, ...] = ()
    assume: Literal["tf1", "tf2"] | None = None
    optimize: bool | None = None
    python2: bool | None = None
    output_format: str | None = None
    jobs: int = 1
    """Only a flag sets this, since it depends on the machine."""


def find_settings(root: Path) -> Settings:
    """The nearest table from the project's root upwards, within its repository."""
    for folder in (root, *root.parents):
        path = folder / "pyproject.toml"
        try:
            if (table := _read_table(path)) is not None:
                return Settings(folder, **{key.replace("-", "_"): _checked(key, table[key]) for key in table})
        except SettingsError as error:
            raise SettingsError(f"{shown(path)}: {error}") from error
        if os.path.lexists(folder / ".git"):
            break
    return Settings(root)


def _read_table(path: Path) -> dict[str, Any] | None:
    raw = path.read_bytes() if os.path.isfile(path) else b""  # noqa: PTH113, since Path.is_file can raise
    # A file that does not mention us is not ours to judge. Without its NULs, UTF-16 mentions us too.
    if b"tfdata" not in raw.replace(b"\0", b"").lower():
        return None
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        tools = tomllib.loads(raw.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError as error:
        raise SettingsError("the file is not UTF-8, which TOML needs; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"the file is not valid TOML: {error}") from error
    if not isinstance(tools, dict):
        return None
    for name in tools:
        if name != "migrate-tfdata" and name.lower().replace("_", "-") == "migrate-tfdata":
            raise SettingsError(f"write [tool.{name}] as [tool.migrate-tfdata]")
    table = tools.get("migrate-tfdata")
    if table is None or isinstance(table, dict):
        return table
    raise SettingsError("tool.migrate-tfdata must be a table")


def _strings(value: object) -> tuple[str, ...]:
    if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise SettingsError("it must be a list of strings")
    return tuple(value)


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise SettingsError("it must be true or false, without quotes")
    return value


def _one_of(choices: tuple[str, ...], value: object) -> object:
    if value not in choices:
        raise SettingsError("it must be " + " or ".join(f'"{choice}"' for choice in choices))
    return value


_KEYS: dict[str, Callable[[object], object]] = {
    "select": lambda value: selected(_strings(value)),
    "ignore": lambda value: ignored(_strings(value)),
    "exclude": _strings,
    "assume": lambda value: _one_of(DIALECTS, value),
    "optimize": _boolean,
    "python2": _boolean,
    "output-format": lambda value: _one_of(OUTPUT_FORMATS, value),
}


def _checked(key: str, value: object) -> Any:
    if key not in _KEYS:
        hint = closest(key, _KEYS) or f"; the keys are {', '.join(_KEYS)}"
        raise SettingsError(f"unknown key `{key}` in [tool.migrate-tfdata]{hint}")
    try:
        return _KEYS[key](value)
    except SettingsError as error:
        raise SettingsError(f"`{key}` in [tool.migrate-tfdata]: {error}") from error
