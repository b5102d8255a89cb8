"""From the paths on the command line to the files that are read and the files that may be written."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from migrate_tfdata.files.conversion import Conversion
from migrate_tfdata.files.errors import PathError, reason
from migrate_tfdata.files.git import is_linked_worktree
from migrate_tfdata.files.ignore import Ignoring, Rules, skips
from migrate_tfdata.files.source import Source, decode_source, read_source
from migrate_tfdata.findings import Code, Finding

# A root can be a home folder or a monorepo. These bound the search round the given paths, not within them.
MAX_CONTEXT_FILES = 5_000
MAX_CONTEXT_ENTRIES = 200_000

_ROOT_MARKS = ("pyproject.toml", "setup.py", ".git")
_CODE_SUFFIXES = (".py", ".ipynb")
_REQUIREMENT_FILE = re.compile(r"(?:.*[-_.])?requirements.*\.txt|setup\.py|setup\.cfg|pyproject\.toml")

# Unlike the methods of Path and DirEntry, these answer False for what cannot be reached, and never raise.
_is_link = os.path.islink
_is_file = os.path.isfile


@dataclass
class Project:
    """`files` are all read, for context. Only `targets` may be rewritten. Paths are absolute."""

    root: Path
    files: list[Path]
    targets: frozenset[Path]
    in_memory: Mapping[Path, bytes] = field(default_factory=dict)
    requirement_files: list[Path] = field(default_factory=list)
    # What went wrong in the search. The command reports these; the codemod need not look at them.
    failures: list[Finding] = field(default_factory=list)
    warnings: list[tuple[Path, str]] = field(default_factory=list)
    conversions: Mapping[Path, Conversion] = field(default_factory=dict)
    """The Python 2 files that are read as Python 3."""

    def read(self, path: Path, *, parses: bool = True) -> Source:
        if path in self.conversions:
            return decode_source(path, self.conversions[path].converted, parses=parses)
        if path in self.in_memory:
            return decode_source(path, self.in_memory[path], parses=parses)
        return read_source(path, parses=parses)


def stdin_project(raw: bytes) -> Project:
    is_notebook = re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"', raw) and b'"nbformat"' in raw
    path = Path.cwd() / ("<stdin>.ipynb" if is_notebook else "<stdin>")
    return Project(path.parent, [path], frozenset([path]), {path: raw})


def find_projects(paths: Iterable[Path], ignoring: Ignoring | None = None) -> list[Project]:
    """One project for each root. A file is a target of one project only, the outermost."""
    ignoring = ignoring or Ignoring()
    by_root: dict[Path, list[Path]] = {}
    for path in sorted({_checked(path) for path in paths}):
        by_root.setdefault(find_root(path, ignoring), []).append(path)
    claimed: set[object] = set()
    return [_Search(root, ignoring).gather(named, claimed) for root, named in sorted(by_root.items())]


def find_root(path: Path, ignoring: Ignoring | None = None) -> Path:
    """The root of a resolved path."""
    own_folder = _own_folder(path)
    for folder in (own_folder, *own_folder.parents):
        if any(os.path.lexists(folder / mark) for mark in _ROOT_MARKS):
            return own_folder if (ignoring or Ignoring()).skips_on_the_way(path, folder) else folder
    return own_folder


def identity(path: Path) -> object:
    """Equal for two names of one file."""
    try:
        status = path.stat()
    except OSError:
        return path
    # Some network file systems number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _checked(path: Path) -> Path:
    try:
        path.stat()
    except OSError as error:
        raise PathError(f"{path}: {reason(error)}") from error
    if not (path.is_file() or path.is_dir()):
        raise PathError(f"{path}: not a regular file or a folder; use - to read standard input")
    return path.resolve()


def _own_folder(path: Path) -> Path:
    return path if path.is_dir() else path.parent


class _Search:
    """The search under one root."""

    def __init__(self, root: Path, ignoring: Ignoring) -> None:
        self.root, self.ignoring = root, ignoring
        self.project = Project(root, [], frozenset())
        self.walked: set[Path] = set()

    def gather(self, named: Sequence[Path], claimed: set[object]) -> Project:
        project = self.project
        found = [path for path in named if not path.is_dir()]
        for folder in filter(Path.is_dir, named):
            found += filter(None, self._walk(folder, self.ignoring.inside_named(folder, self.root), True))

        targets = [path for path in found if not _is_link(path)]
        links = [path for path in found if _is_link(path)]
        for link in links:
            if self._is_given(real := link.resolve(), named):
                targets.append(real)
            else:
                project.warnings.append((link, "not rewritten, since it links to an ignored or outside file"))
        project.targets = frozenset(_unseen(sorted(targets), claimed))

        context, complete = self._context(named)
        if not complete:
            message = "too large to read whole, so uses of this code in its farther files were not checked"
            project.warnings.append((self.root, message))
        for folder, cause in self.ignoring.git_failures.items():
            if folder.is_relative_to(self.root):
                message = f"git cannot list its files ({cause}), so the ignore files alone choose them"
                project.warnings.append((folder, message))
        # Real names come first, so that a link never stands in for the file that it points to.
        others = sorted([*targets, *links, *context], key=lambda path: (_is_link(path), path))
        project.files = sorted(_unseen([*project.targets, *others], set()))
        return project

    def _is_given(self, path: Path, named: Sequence[Path]) -> bool:
        if path in named:
            return True
        return any(map(path.is_relative_to, named)) and not self.ignoring.skips_on_the_way(path, self.root)

    def _context(self, named: Sequence[Path]) -> tuple[list[Path], bool]:
        """The other code files under the root, the nearest first, and whether those are all of them."""
        folders = {step for path in named for step in path.parents if step.is_relative_to(self.root)}
        files: list[Path] = []
        entries = 0
        for folder in sorted(folders, key=lambda folder: (-len(folder.parts), folder)):
            for path in self._walk(folder, self.ignoring.inside(folder, self.root), False):
                entries += 1
                if entries > MAX_CONTEXT_ENTRIES or (path and len(files) == MAX_CONTEXT_FILES):
                    return files, False
                if path:
                    files.append(path)
        return files, True

    def _walk(self, top: Path, top_rules: Rules, is_named: bool) -> Iterator[Path | None]:
        """Yield each code file, and None for any other entry so that a caller can bound the work.

        Requirement files are added to the project on the way.
        """
        queue = deque([(top, top_rules)])
        while queue:
            folder, rules = queue.popleft()
            if folder in self.walked:
                continue
            self.walked.add(folder)
            if folder != top and is_linked_worktree(folder):
                if is_named:
                    self.project.warnings.append((folder, "skipped, since it is another git worktree"))
                continue
            if folder != top:
                rules = self.ignoring.entering(rules, folder)
            for entry in self._entries(folder, is_named):
                is_folder = entry.is_dir(follow_symlinks=False)
                is_code = entry.name.endswith(_CODE_SUFFIXES) and _is_file(entry)
                has_requirements = _lists_requirements(folder, entry.name) and _is_file(entry)
                is_of_use = is_folder or is_code or has_requirements
                wanted = is_of_use and not skips(rules, folder / entry.name, is_folder=is_folder)
                if wanted and is_folder:
                    queue.append((folder / entry.name, rules))
                if wanted and has_requirements:
                    self.project.requirement_files.append(folder / entry.name)
                yield folder / entry.name if wanted and is_code else None

    def _entries(self, folder: Path, is_named: bool) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                return sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if is_named:
                message = f"cannot read the folder: {reason(error)}"
                self.project.failures.append(Finding(folder, 1, 1, Code.UNREADABLE_FILE, message))
            return []


def _lists_requirements(folder: Path, name: str) -> bool:
    return bool(_REQUIREMENT_FILE.fullmatch(name)) or (
        name.endswith(".txt") and folder.name == "requirements"
    )


def _unseen(paths: Iterable[Path], seen: set[object]) -> Iterator[Path]:
    for path in paths:
        if (key := identity(path)) not in seen:
            seen.add(key)
            yield path
