"""What the other files of a project say about one file. It goes by text, since Python 2 may not parse."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.files.errors import SourceError
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.source import Source
from migrate_tfdata.python2.names import KNOWN_LIBRARIES, STAR_PROVIDERS

_IMPORT = re.compile(
    r"\n[ \t]*(?:from[ \t]+(?P<module>[\w.]+)[ \t]+import\b[ \t]*|import[ \t]+)"
    r"(?P<names>\([^)]*\)|[\w.,* \t]+)"
)
_MEMBER = re.compile(r"(?:^\(?|,)\s*([\w.*]+)")


class Import(NamedTuple):
    line: int
    name: str
    """With leading dots where it is relative. For `from a import b`, it is `a.b`."""


class Survey:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._files = frozenset(project.files)
        self.source = cache(self._source)
        self.imports = cache(self._imports)
        self.loaded_by = cache(self._loaded_by)
        self.defines = cache(self._defines)

    def _source(self, path: Path) -> Source:
        """Empty for a file that cannot be read, which the codemod reports."""
        with suppress(SourceError):
            return self.project.read(path, parses=False)
        return Source(path, b"", "")

    def text(self, path: Path) -> str:
        return self.source(path).text

    def _imports(self, path: Path) -> list[Import]:
        text = "\n" + self.text(path)
        found = []
        for match in _IMPORT.finditer(text):
            line, module = text.count("\n", 0, match.start() + 1), match["module"] or ""
            start = module if module.endswith(".") or not module else f"{module}."
            found += [Import(line, start + name) for name in _MEMBER.findall(match["names"])]
        return found

    def files_of(self, importer: Path, name: str) -> list[Path]:
        """The project's files that an import loads. Python 2 looks beside the importer first."""
        level = len(name) - len(name.lstrip("."))
        folders = importer.parents[level - 1 : level] if level else self._search_path(importer)
        return next(filter(None, (self._under(folder, name.lstrip(".")) for folder in folders)), [])

    def _search_path(self, importer: Path) -> list[Path]:
        return [folder for folder in importer.parents if folder.is_relative_to(self.project.root.parent)]

    def _under(self, folder: Path, name: str) -> list[Path]:
        files: list[Path] = []
        for part in name.split("."):
            if part not in self.module_names:
                break
            files += self._files.intersection([folder / f"{part}.py", folder / part / "__init__.py"])
            folder /= part
        return files

    @cached_property
    def module_names(self) -> set[str]:
        """Of the project's files and folders."""
        depth = len(self.project.root.parts) - 1
        return {part.removesuffix(".py") for path in self._files for part in path.parts[depth:]}

    def _loaded_by(self, path: Path) -> list[Path]:
        return [file for _, name in self.imports(path) for file in self.files_of(path, name)]

    @cached_property
    def _importers(self) -> dict[Path, list[Path]]:
        importers = defaultdict(list)
        for path in self.project.files:
            for file in self.loaded_by(path):
                importers[file].append(path)
        return importers

    def all_loaded_by(self, paths: Iterable[Path]) -> set[Path]:
        return _reachable(paths, self.loaded_by)

    def run_with(self, paths: Iterable[Path]) -> set[Path]:
        """The files that share a process with any of these."""
        return self.all_loaded_by(_reachable(paths, lambda path: self._importers.get(path, [])))

    def _defines(self, method: str) -> bool:
        """Whether a class of the project has this method, so that a call of it need not be a builtin's."""
        definition = re.compile(
            rf"(?m)^[ \t]+(?:def[ \t]+{method}[ \t]*\(\s*self|{method}[ \t]*=[ \t]*[\w.]+$)"
        )
        return any(method in text and definition.search(text) for text in map(self.text, self.project.files))

    def star_may_bind(self, path: Path, name: str) -> bool:
        binding = re.compile(rf"(?:\bimport\b.*|\b(?:def|class) +)\b{name}\b|\b{name}\b[\w, ]*=(?!=)")
        for importer in _reachable([path], self._starred_files):
            if importer != path and binding.search(self.text(importer)):
                return True
            for star in self._stars(importer):
                library = star.partition(".")[0]
                is_known = library in KNOWN_LIBRARIES or library in sys.stdlib_module_names
                if library in STAR_PROVIDERS.get(name, ()) or not (is_known or self.files_of(importer, star)):
                    return True
        return False

    def _stars(self, path: Path) -> list[str]:
        return [name for _, name in self.imports(path) if name.endswith("*")]

    def _starred_files(self, path: Path) -> list[Path]:
        return [file for star in self._stars(path) for file in self.files_of(path, star)[-1:]]

    def implicit_relative_imports(self, path: Path) -> list[Import]:
        """Python 2 found these in the file's own package. Python 3 does so only for a script."""
        siblings = list(self._sibling_imports(path))
        if not siblings or path not in self._package_members:
            return []
        may_be_on_path = any("sys.path" in self.text(other) for other in self.run_with([path]))
        return [] if may_be_on_path else siblings

    def _sibling_imports(self, path: Path) -> Iterator[Import]:
        if path.with_name("__init__.py") not in self._files or "absolute_import" in self.text(path):
            return
        for one in self.imports(path):
            first = one.name.partition(".")[0]
            if first not in self.module_names or first in KNOWN_LIBRARIES or first in sys.stdlib_module_names:
                continue
            own, *outer = (self._under(folder, first) for folder in self._search_path(path))
            if own and own != [path] and not any(outer):
                yield one

    @cached_property
    def _package_members(self) -> set[Path]:
        """The files that are imported through their package, and not as a script's neighbours."""
        from_outside = (
            file
            for path in self.project.files
            for file in self.loaded_by(path)
            if not path.is_relative_to(file.parent)
        )
        return _reachable(
            from_outside,
            lambda path: (one for one in self.loaded_by(path) if one.is_relative_to(path.parent)),
        )


def _reachable(starts: Iterable[Path], step: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(step(pending.pop())) - found
        found |= new
        pending += new
    return found
