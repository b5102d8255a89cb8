"""Which files and folders a walk leaves out. In a repository, git decides."""

import os
import re
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from migrate_tfdata.files.git import GitError, ask_git, is_repository, repository_of

if TYPE_CHECKING:
    from migrate_tfdata.files.patterns import Patterns

STORE_NAME = ".migrate-tfdata"
_TOOL_FOLDERS = {
    STORE_NAME,
    ".git",
    ".hg",
    ".svn",
    ".ipynb_checkpoints",
    "__pycache__",
    "node_modules",
    "site-packages",
    "dist-packages",
}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_UNREADABLE_FOLDER = re.compile(r"could not open directory '(.*)/'")


def is_tool_folder(folder: Path) -> bool:
    """Whether it belongs to a tool or an environment, and so holds none of the user's own work."""
    return folder.name in _TOOL_FOLDERS or any(os.path.lexists(folder / mark) for mark in _ENVIRONMENT_MARKS)


@dataclass(frozen=True)
class GitListing:
    """What git tracks or would add under `top`, with the folders on the way."""

    top: Path
    names: frozenset[str]

    @classmethod
    def of(cls, top: Path) -> "GitListing":
        answer = ask_git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        # The walk has to reach a folder that git could not read, to report it.
        unreadable = _UNREADABLE_FOLDER.findall(os.fsdecode(answer.warnings))
        inside = top.relative_to(repository_of(top) or top).as_posix() + "/"
        names: set[str] = set()
        for listed in (*answer.names, *(folder.removeprefix(inside) for folder in unreadable)):
            name = _comparable(listed.removesuffix("/"))
            while name and name not in names:
                names.add(name)
                name = name.rpartition("/")[0]
        return cls(top, frozenset(names))

    def ignores(self, path: Path, *, is_folder: bool) -> bool:
        return _comparable(_name_under(self.top, path)) not in self.names

    def entering(self, folder: Path) -> "GitListing":
        return self


@dataclass(frozen=True)
class IgnoreFiles:
    """The ignore files that apply in one folder, the strongest first, each with its own folder."""

    files: tuple[tuple[Path, "Patterns"], ...] = ()

    def ignores(self, path: Path, *, is_folder: bool) -> bool:
        for folder, patterns in self.files:
            if (verdict := patterns.verdict(_name_under(folder, path), is_folder=is_folder)) is not None:
                return verdict
        return False

    def entering(self, folder: Path) -> "IgnoreFiles":
        files = self.files
        for name in (".git/info/exclude", ".gitignore"):
            if patterns := _read_patterns(folder / name):
                files = ((folder, patterns), *files)
        return IgnoreFiles(files)


Rules = GitListing | IgnoreFiles


class Ignoring:
    """Gives the rules for each folder of one search, and asks git as seldom as it can."""

    def __init__(self) -> None:
        self._roots: dict[Path, Rules] = {}
        self.git_failures: dict[Path, str] = {}

    def inside(self, folder: Path, root: Path) -> Rules:
        """The rules for the contents of a folder at or under `root`."""
        return self._descend(self._of_root(root), root, folder)

    def inside_named(self, folder: Path, root: Path) -> Rules:
        """As `inside`. A named folder counts whole, even where git ignores it but tracks a part of it."""
        rules = self.inside(folder, root)
        if isinstance(rules, GitListing) and folder != rules.top and _matches_a_pattern(folder):
            return IgnoreFiles().entering(folder)
        return rules

    def entering(self, rules: Rules, folder: Path) -> Rules:
        """A submodule or a nested repository has rules of its own."""
        return self._of_root(folder) if is_repository(folder) else rules.entering(folder)

    def skips_on_the_way(self, path: Path, root: Path) -> bool:
        rules, step = self._of_root(root), root
        for part in path.relative_to(root).parts:
            step /= part
            if skips(rules, step, is_folder=step.is_dir()):
                return True
            rules = self.entering(rules, step)
        return False

    def _of_root(self, root: Path) -> Rules:
        if root not in self._roots:
            self._roots[root] = self._find_rules(root)
        return self._roots[root]

    def _find_rules(self, root: Path) -> Rules:
        top = repository_of(root)
        try:
            if top and (top == root or not _matches_a_pattern(root)):
                return GitListing.of(root)
        except GitError as error:
            self.git_failures[root] = str(error)
            return self._descend(IgnoreFiles().entering(top or root), top or root, root)
        return IgnoreFiles().entering(root)

    def _descend(self, rules: Rules, start: Path, folder: Path) -> Rules:
        for part in folder.relative_to(start).parts:
            start /= part
            # The user chose this folder, so rules that ignore all of it cannot be meant for its contents.
            rules = self.entering(IgnoreFiles() if skips(rules, start, is_folder=True) else rules, start)
        return rules


def skips(rules: Rules, path: Path, *, is_folder: bool) -> bool:
    return (is_folder and is_tool_folder(path)) or rules.ignores(path, is_folder=is_folder)


def _matches_a_pattern(folder: Path) -> bool:
    question = ("check-ignore", "--quiet", "--no-index", "--", f"./{folder.name}")
    return ask_git(folder.parent, *question).status == 0


def _name_under(folder: Path, path: Path) -> str:
    """Much quicker than `relative_to`."""
    return path.as_posix().removeprefix(folder.as_posix().rstrip("/") + "/")


def _comparable(name: str) -> str:
    """On macOS and Windows, git may know a file by another spelling than the disk's."""
    return unicodedata.normalize("NFC", name).casefold() if sys.platform in ("darwin", "win32") else name


def _read_patterns(path: Path) -> "Patterns | None":
    try:
        if not path.is_file():
            return None
        text = path.read_text("utf-8-sig", "surrogateescape")
    except OSError:
        return None

    from migrate_tfdata.files.patterns import Patterns

    return Patterns.of_valid(text.split("\n"))
