"""The old or the new text of a program, with its names followed from module to module."""

import ast
from collections.abc import Callable, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.check.outline import SHIM, Outline, outline_of
from migrate_tfdata.check.scopes import LATER, Reference, Scopes, in_force, joined
from migrate_tfdata.files.source import parse
from migrate_tfdata.symbols.table import lookup
from migrate_tfdata.trees import walk


class Location(NamedTuple):
    """The last module on the way to a dotted name, and the names after it. A bare folder has no file."""

    file: Path | None
    members: tuple[str, ...]


Locate = Callable[[Path, str], Location | None]
"""Finds what a module's import refers to. None stands for another project."""


class Target(NamedTuple):
    """What a name comes to: a dotted name of another project, or a name that one of these files defines."""

    name: str
    file: Path | None = None


_SOMETHING = Target("")


class Version:
    def __init__(self, texts: Mapping[Path, str], locate: Locate, outlines: dict[str, Outline]) -> None:
        """`outlines` go by text, so that the versions of a program share those of its unchanged files."""
        self.texts, self.locate, self._outlines = texts, locate, outlines
        self._trees: dict[Path, ast.Module] = {}
        self._scopes: dict[Path, Scopes] = {}
        self._outside_names: dict[Path, dict[ast.AST, str]] = {}
        self._library_nodes: dict[Path, set[ast.AST]] = {}
        self._is_on_shim: dict[Path, bool] = {}
        self._targets: dict[tuple[Path, Reference], list[Target]] = {}

    def scopes(self, path: Path) -> Scopes:
        if path not in self._scopes:
            self._scopes[path] = Scopes(self.tree(path))
        return self._scopes[path]

    def tree(self, path: Path) -> ast.Module:
        if path not in self._trees:
            self._trees[path] = parse(self.texts[path])
        return self._trees[path]

    def outline(self, path: Path) -> Outline:
        text = self.texts[path]
        if text not in self._outlines:
            self._outlines[text] = outline_of(self._trees.get(path) or parse(text))
        return self._outlines[text]

    def outside_names(self, path: Path) -> dict[ast.AST, str]:
        """The dotted name of each expression that names something of another project."""
        if path not in self._outside_names:
            scopes, names = self.scopes(path), self._outside_names.setdefault(path, {})
            for read in scopes.reads:
                reference = scopes.reference(read)
                for target in self.targets(path, reference) if reference else ():
                    if target.name and not target.file:
                        names.setdefault(read.node, target.name)
        return self._outside_names[path]

    def library_nodes(self, path: Path) -> set[ast.AST]:
        """The nodes of those names with all their parts, as `tf.data` and `tf` in `tf.data.Dataset`."""
        if path not in self._library_nodes:
            self._library_nodes[path] = {part for node in self.outside_names(path) for part in walk(node)}
        return self._library_nodes[path]

    def is_on_shim(self, path: Path) -> bool:
        """Whether its imports put the module in graph scope."""
        if path not in self._is_on_shim:
            references = (reference for reference, *_ in self.outline(path).uses)
            names = (
                target.name for one in (*references, Reference("tf")) for target in self.targets(path, one)
            )
            self._is_on_shim[path] = any(f"{name}.".startswith(f"{SHIM}.") for name in names)
        return self._is_on_shim[path]

    def targets(self, path: Path, reference: Reference) -> list[Target]:
        """All that a reference may come to. That is nothing if it is undefined."""
        key = (path, reference)
        if key not in self._targets:
            self._targets[key] = []  # Imports may go round in a circle.
            follow = self._imported if reference.is_import else self._bound
            self._targets[key] = follow(path, reference)
            if reference.is_import and not self._targets[key]:
                return self._targets.pop(key)  # It may only have met such a circle.
        return self._targets[key]

    def hopes_for_a_star(self, path: Path, reference: Reference) -> bool:
        """Whether only a star import of unknown names could bind it."""
        bindings = self.outline(path).bindings
        if reference.is_import or any(in_force(bindings.get(reference.name, ()), reference.time)):
            return False
        return self.targets(path, reference._replace(attributes=())) == [_SOMETHING]

    def _imported(self, path: Path, reference: Reference) -> list[Target]:
        outline = self._outlines.get(self.texts.get(path, ""))
        is_swapped = outline and outline.swapped == reference.name
        dotted = joined(SHIM if is_swapped else reference.name, reference.attributes)
        location = self.locate(path, dotted)
        if location is None:
            return [Target(dotted)]
        if location.file is None or location.file not in self.texts or not location.members:
            return [_SOMETHING]
        if "__getattr__" in self.outline(location.file).bindings:
            return [_SOMETHING]
        return self.targets(location.file, Reference(location.members[0], location.members[1:]))

    def _bound(self, path: Path, reference: Reference) -> list[Target]:
        bindings, (name, attributes, time, _) = self.outline(path).bindings, reference
        stars = bindings.get("*", [])
        found: list[Target] = []
        has_unknown_star = False
        for binding in in_force(sorted([*bindings.get(name, []), *stars], key=lambda one: one.time), time):
            if binding.alias_of is None:
                targets = [Target(joined(name, attributes), path)]
            elif binding not in stars:
                targets = self.targets(path, binding.alias_of.then(attributes))
            elif (starred := self._starred(path, binding.alias_of.name, reference)) is None:
                has_unknown_star, targets = True, []
            else:
                targets = starred
            found += targets
            if binding.is_certain and (targets or binding not in stars):
                break
        return found or ([_SOMETHING] if has_unknown_star else [])

    def _starred(self, path: Path, module: str, reference: Reference) -> list[Target] | None:
        """What `from module import *` binds a name to. None if that module's names are not known."""
        location, name = self.locate(path, module), reference.name
        if location is None:
            package = tensorflow_name(module)
            if package is None or not lookup(f"{package}.{name}".lstrip(".")):
                return None
            return [Target(joined(module, (name, *reference.attributes)))]
        if location.file is None or location.file not in self.texts or location.members:
            return None
        public = self.outline(location.file).public
        if name.startswith("_") if public is None else name not in public:
            return []
        targets = self.targets(location.file, Reference(name, reference.attributes, LATER))
        return None if targets == [_SOMETHING] else targets


def tensorflow_name(dotted: str) -> str | None:
    """The part below `tf` of a name of TensorFlow or of the shim, whichever version it asks for."""
    for package in (SHIM, "compat_shims.tf1", "tensorflow"):
        if f"{dotted}.".startswith(f"{package}."):
            name = f"{dotted}."[len(package) + 1 :]
            while name.startswith(("compat.v1.", "compat.v2.")):
                name = name[len("compat.v1.") :]
            return name.rstrip(".")
    return None


@cache
def installed(package: str) -> Version | None:
    """An installed package, read as source and never imported."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return None
    root, texts = Path(spec.origin).parent.parent, dict[Path, str]()

    def locate(_: Path, dotted: str) -> Location | None:
        names, place, file = dotted.split("."), root, None
        while names and f"{dotted}.".startswith(f"{package}."):
            place /= names[0]
            candidate = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
            if not candidate.is_file():
                break
            file, names = candidate, names[1:]
        if file and "src" not in file.relative_to(root).parts:  # Keras has its API apart from its code.
            texts.setdefault(file, file.read_text(encoding="utf-8"))
        return Location(file, tuple(names)) if file else None

    return Version(texts, locate, {})
