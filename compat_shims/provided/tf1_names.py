"""What TensorFlow 1.15.5 had in the packages that TensorFlow 2 dropped or rearranged.

Each line of the generated table is a module and its members, other than its submodules:

    name            a member
    name>a.b        another name for the module `a.b`
    name=a.b.c      the very same object as `a.b.c`, which is its public name if it had one
    name=a.b.       the same, for `a.b.name`
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGES = ("contrib", "core", "estimator", "examples", "python")


class Place(NamedTuple):
    """Where a dotted name leads."""

    path: str
    """The name with each module under its own path."""
    is_module: bool
    twin: str
    """One name for all the names of this object. It is outside `PACKAGES` only if it is public."""
    attributes: str = ""
    """What the dotted name goes on to read from the object, with a dot in front."""


def existed(name: str) -> bool:
    """Tell whether 1.15.5 had this name below `tf`. Any attribute of a class or a value counts too."""
    return place(name) is not None


def is_covered(name: str) -> bool:
    return name.partition(".")[0] in PACKAGES


def is_private(name: str) -> bool:
    return name.partition(".")[0] in ("core", "python")


@cache
def place(name: str) -> Place | None:
    if not is_covered(name):
        return None
    module, *parts = name.split(".")
    for index, part in enumerate(parts):
        path, rest = f"{module}.{part}", parts[index + 1 :]
        sign, target = _members(module).get(part, (None, ""))
        # A member can hide a submodule of the same name, which `import` still finds.
        if path in _lines() and (sign is None or (rest and rest[0] in names_in(path))):
            module = path
        elif sign == ">":
            module = target
        elif sign is None:
            return None
        else:
            twin = path if not sign else target + part if target[-1:] in ("", ".") else target
            return Place(path, False, twin, "".join(f".{attribute}" for attribute in rest))
    return Place(module, True, module)


def was_importable(name: str) -> bool:
    found = place(name)
    return found is not None and (found.is_module or (not found.attributes and found.path in _lines()))


@cache
def names_in(module: str) -> frozenset[str]:
    """Return the members and submodules of the module that has this path of its own."""
    return frozenset([*_members(module), *_submodules().get(module, ())])


def members_of(module: str) -> Iterable[str]:
    return _members(module).keys()


def all_names() -> Iterator[str]:
    for module in _lines():
        yield module
        yield from (f"{module}.{name}" for name in _members(module) if f"{module}.{name}" not in _lines())


@cache
def _lines() -> dict[str, str]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {module: members for module, _, members in (line.partition("\t") for line in lines)}


@cache
def _members(module: str) -> dict[str, tuple[str, str]]:
    entries = re.findall(r"(\w+)([=>]?)(\S*)", _lines().get(module, ""))
    return {name: (sign, target) for name, sign, target in entries}


@cache
def _submodules() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for module in _lines():
        package, _, name = module.rpartition(".")
        found.setdefault(package, []).append(name)
    return found
