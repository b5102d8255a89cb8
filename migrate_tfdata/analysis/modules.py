"""The project's modules, and what their imports come to."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from migrate_tfdata.analysis.loading import Load
from migrate_tfdata.analysis.scopes import Scopes, find_scopes
from migrate_tfdata.analysis.summary import Summary, Use, summarize
from migrate_tfdata.files.source import Source, is_notebook, parse
from migrate_tfdata.options import Options
from migrate_tfdata.symbols.fates import (
    BRIDGE_NAMES,
    SCOPE_NAMES,
    SHIM,
    ApiName,
    api_name,
    is_model_name,
    keras_path,
)
from migrate_tfdata.symbols.models import EVENT_METHODS, KERAS_RUNS, MODEL_LIBRARIES
from migrate_tfdata.symbols.table import lookup
from migrate_tfdata.trees import parents_in

_ESTIMATORS = (
    "Classifier",
    "Estimator",
    "Experiment",
    "Regressor",
    "model_to_estimator",
    "train_and_evaluate",
)
_MOST_RE_EXPORTS = 12
_ALWAYS_OUTSIDE = ("compat_shims.", "numpy.", "tensorflow.")


class Dialect(Enum):
    TF1 = auto()
    COMPAT = auto()
    """Graph code spelled with compat.v1, whose plain `tf.` names could be of either version."""
    UPGRADED = auto()
    """Graph code spelled with compat.v1, whose plain `tf.` names are TF2's."""
    TF2 = auto()
    UNDECIDED = auto()

    @property
    def builds_graphs(self) -> bool:
        return self in (Dialect.TF1, Dialect.COMPAT, Dialect.UPGRADED)


class Syntax:
    """A module's source and tree. These are large, so they are kept only while they are worked on."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.tree = parse(source.text)
        self.scopes: Scopes = find_scopes(self.tree)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return parents_in(self.tree)

    @cached_property
    def mentioned_names(self) -> set[str]:
        """The names and attributes that are read anywhere in the module."""
        reads = {read.root.id for scope in self.scopes.module.walk() for read in scope.reads}
        return reads | {node.attr for node in self.scopes.attributes}

    def summary(self) -> Summary:
        return summarize(self.scopes, self.source.text)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(step for step in (node, *self.ancestors(node)) if isinstance(step, ast.stmt))


@dataclass(eq=False, repr=False)
class Module:
    path: Path
    summary: Summary
    modules: Modules
    dialect: Dialect = Dialect.UNDECIDED
    graph_sources: list[Module] = field(default_factory=list)
    """For a script without TensorFlow, the modules whose graphs it works on."""

    @cached_property
    def syntax(self) -> Syntax:
        return Syntax(self.modules.read(self.path))

    def forget_syntax(self) -> None:
        self.__dict__.pop("syntax", None)

    @cached_property
    def imported(self) -> list[Module]:
        """The project's modules that importing this one loads directly."""
        loaded = (module for name in self.summary.imports for module in self.modules.load(self, name)[0])
        return [module for module in dict.fromkeys([*loaded, *self.loaded_by_name]) if module is not self]

    @cached_property
    def loaded_by_name(self) -> list[Module]:
        """The modules that it may load through `importlib` and the like."""
        return [module for load in self.summary.loads for module in self.modules.candidates_for(self, load)]

    @cached_property
    def uses_estimator(self) -> bool:
        return any(is_estimator(api.name) for api, _ in self.tensorflow_uses)

    @property
    def has_graph_code(self) -> bool:
        """It is written for a graph, and names TensorFlow itself."""
        return self.dialect.builds_graphs and bool(self.tensorflow_uses)

    @cached_property
    def has_model(self) -> bool:
        """It names variables, layers or something else that only a graph has, other than queues."""
        return self.dialect.builds_graphs and (
            any(is_model_name(api.name) for api, _ in self.tensorflow_uses)
            or any(
                keras_path(dotted) or dotted.startswith(MODEL_LIBRARIES) for dotted, _ in self.outside_uses
            )
            or self.summary.mentions_any(EVENT_METHODS)
        )

    @cached_property
    def in_one_process(self) -> list[Module]:
        """The modules that may be loaded along with it, and itself."""
        scripts = reachable([self], lambda one: self.modules.importers[one])
        return reachable(scripts, lambda one: one.imported)

    @cached_property
    def runs_beside_a_model(self) -> bool:
        return any(one.has_model for one in self.in_one_process)

    @cached_property
    def leaves_its_runs_to_keras(self) -> bool:
        """Its process calls a method such as `fit`, and names no part of a model outside Keras."""
        named = (api.name for one in self.in_one_process for api, _ in one.tensorflow_uses)
        if any(is_model_name(name) and not keras_path(name) for name in named):
            return False
        return any(one.summary.mentions_any(KERAS_RUNS) for one in self.in_one_process)

    @property
    def is_imported_by_tensorflow_code(self) -> bool:
        return any(importer.tensorflow_uses for importer in self.modules.importers[self])

    @cached_property
    def is_on_shim(self) -> bool:
        return any(f"{name}.".startswith(f"{SHIM}.") for name in self.summary.imports)

    @cached_property
    def is_bridged(self) -> bool:
        return any(dotted in BRIDGE_NAMES for dotted, _ in self.outside_uses)

    @cached_property
    def has_scopes(self) -> bool:
        return any(dotted in SCOPE_NAMES for dotted, _ in self.outside_uses)

    @cached_property
    def outside_uses(self) -> list[tuple[str, Use]]:
        """Its uses of other projects' names."""
        resolved = ((self.modules.outside_name(self, name), use) for name, use in self.summary.uses.items())
        return [(dotted, use) for dotted, use in resolved if dotted]

    @cached_property
    def tensorflow_uses(self) -> list[tuple[ApiName, Use]]:
        return [(api, use) for dotted, use in self.outside_uses if (api := api_name(dotted))]


class Modules:
    def __init__(self, root: Path, read: Callable[[Path], Source], options: Options | None = None) -> None:
        self.root = root
        self.options = options or Options()
        self.read = read
        self.by_path: dict[Path, Module] = {}
        # Folders and files as tuples of names, which are much quicker to look up than paths.
        self._modules: dict[tuple[str, ...], Module] = {}
        self._folders: set[tuple[str, ...]] = set()
        self._names_in_paths: set[str] = set()
        self._top_level: dict[str, set[tuple[str, ...]]] = {}
        self._search_paths: dict[tuple[Module, str], tuple[str, ...] | None] = {}

    def __iter__(self) -> Iterator[Module]:
        return iter(self.by_path.values())

    def add(self, path: Path, summary: Summary) -> Module:
        module = self.by_path[path] = Module(path, summary, self)
        if is_notebook(path):
            return module
        parts = path.parent.parts if path.name == "__init__.py" else (*path.parent.parts, path.stem)
        self._modules[parts] = module
        self._folders.update(parts[:length] for length in range(len(self.root.parts), len(parts)))
        self._names_in_paths.update(parts)
        self._top_level.setdefault(parts[-1], set()).add(parts[:-1])
        return module

    @cached_property
    def importers(self) -> dict[Module, list[Module]]:
        importers: dict[Module, list[Module]] = {module: [] for module in self}
        for module in self:
            for imported in module.imported:
                importers[imported].append(module)
        return importers

    def load(self, importer: Module, dotted: str) -> tuple[list[Module], tuple[str, ...] | None, list[str]]:
        """Follow a dotted name through the project's folders and files.

        Returns the modules on the way, the place reached (None for another project's name), and the
        names left over.
        """
        names = dotted.lstrip(".").split(".")
        level = len(dotted) - len(dotted.lstrip("."))
        folder = importer.path.parts[:-1]
        place = folder[: len(folder) - level + 1] if level else self._search_path(importer, names[0])
        if place is None:
            return [], None, names
        loaded = [self._modules[place]] if level and place in self._modules else []
        while names and self.exists((*place, names[0])):
            place = (*place, names.pop(0))
            loaded += filter(None, [self._modules.get(place)])
        return loaded, place, names

    def imported_place(self, importer: Module, dotted: str) -> tuple[tuple[str, ...] | None, list[str]]:
        """As `load`, but `from package import name` prefers a variable to a module of that name."""
        _, place, rest = self.load(importer, dotted)
        package = self.at(place[:-1]) if place and not rest and "." in dotted else None
        if not place or not package or package is importer:
            return place, rest
        is_hidden = place[-1] in package.summary.exports or self.is_hidden_by_star(place)
        return (place[:-1], [place[-1]]) if is_hidden else (place, rest)

    def origin(self, importer: Module, dotted: str) -> tuple[tuple[str, ...] | None, list[str]]:
        """The place of the project that a name comes from through any re-exports, and the names left over."""
        for _ in range(_MOST_RE_EXPORTS):
            place, rest = self.imported_place(importer, dotted)
            home = self.at(place) if place else None
            alias = home.summary.exports.get(rest[0]) if home and rest else None
            if not (home and alias):
                return place, rest
            importer, dotted = home, ".".join([alias, *rest[1:]])
        return None, []

    def is_hidden_by_star(self, place: tuple[str, ...]) -> bool:
        """`from .name import *` in a package rebinds `name`, if that module defines something called so."""
        package, module = self.at(place[:-1]), self.at(place)
        if not (package and module and module.summary.exports.get(place[-1], "") is None):
            return False
        return any(self.load(package, star + "*")[1] == place for star in package.summary.stars)

    def candidates_for(self, importer: Module, load: Load) -> list[Module]:
        """Those that fit the written part of the name and, if that says little, define what is read."""
        package, _, stem = load.start.rpartition(".")
        if load.is_whole and (loaded := self.load(importer, load.start)[0]):
            return loaded
        place = self.load(importer, f"{package}.*")[1] if package.strip(".") else None
        if package.strip(".") and place is None:
            return []
        fitting = [
            module
            for parts, module in self._modules.items()
            if parts[: len(place or ())] == (place or ())
            and (parts[-1] == stem if load.is_whole else parts[-1].startswith(stem))
        ]
        return [module for module in fitting if place or stem or load.members & module.summary.exports.keys()]

    def exists(self, place: tuple[str, ...]) -> bool:
        return place in self._modules or place in self._folders

    def at(self, place: tuple[str, ...]) -> Module | None:
        return self._modules.get(place)

    def _search_path(self, importer: Module, name: str) -> tuple[str, ...] | None:
        """Where `import name` looks: beside the script, then upwards, then the one place that has it."""
        if name in ("compat_shims", "tensorflow", "numpy", "*"):
            return None
        if (importer, name) not in self._search_paths:
            self._search_paths[importer, name] = self._search(importer, name)
        return self._search_paths[importer, name]

    def _search(self, importer: Module, name: str) -> tuple[str, ...] | None:
        if name not in self._names_in_paths:
            return None
        folder = importer.path.parts[:-1]
        upwards = [folder[:length] for length in range(len(folder), len(self.root.parts) - 2, -1)]
        # Inside a package, a sibling is found only when the file is run as a script, so it comes last.
        found = [
            base for base in sorted(upwards, key=self._modules.__contains__) if self.exists((*base, name))
        ]
        if name == "keras":  # A folder of Keras scripts does not hide the installed package.
            return next((base for base in found if (*base, name) in self._modules), None)
        if len(found) == 1:
            return found[0]
        if found:
            return next((base for base in found if self._has_what_is_used(importer, (*base, name))), found[0])
        elsewhere = [base for base in self._top_level.get(name, ()) if base not in self._modules]
        return elsewhere[0] if len(elsewhere) == 1 else None

    def _has_what_is_used(self, importer: Module, place: tuple[str, ...]) -> bool:
        """This tells a project's folder from a module in it that has the same name."""
        used = (dotted.split(".") for dotted in (*importer.summary.imports, *importer.summary.uses))
        members = {parts[1] for parts in used if parts[0] == place[-1] and len(parts) > 1}
        summary = module.summary if (module := self.at(place)) else Summary(0)
        return bool(summary.stars) or any(
            one in summary.exports or self.exists((*place, one)) for one in members
        )

    def outside_name(self, module: Module, dotted: str, depth: int = 0) -> str | None:
        """The name in another project that a dotted name comes to, through this project's re-exports."""
        if depth > _MOST_RE_EXPORTS:
            return None
        if dotted.startswith(_ALWAYS_OUTSIDE):
            return dotted
        if dotted.startswith("*."):
            return self._through_stars(module, dotted[2:], depth)
        _, place, rest = self.load(module, dotted)
        if place is None:
            return dotted
        home = self.at(place)
        if home is None or not rest:
            return None
        if rest[0] not in home.summary.exports:
            return self._through_stars(home, ".".join(rest), depth)
        alias = home.summary.exports[rest[0]]
        return alias and self.outside_name(home, ".".join([alias, *rest[1:]]), depth + 1)

    def _through_stars(self, module: Module, dotted: str, depth: int) -> str | None:
        for star in reversed(module.summary.stars):
            api = api_name(star + dotted.partition(".")[0])
            if self.load(module, star + dotted)[1] is None and not (api and lookup(api.name)):
                continue
            if found := self.outside_name(module, star + dotted, depth + 1):
                return found
        return None


def is_estimator(name: str) -> bool:
    """Whether this name makes or runs an Estimator."""
    is_in_package = name.startswith(("estimator.", "contrib.", "keras.estimator.", "python.estimator."))
    return is_in_package and name.endswith(_ESTIMATORS)


def reachable(starts: Iterable[Module], step: Callable[[Module], Iterable[Module]]) -> list[Module]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for module in found:
        for neighbour in step(module):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found
