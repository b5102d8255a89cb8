"""Run under pre-commit, which hides unstaged changes from a hook and can roll back only tracked files."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from migrate_tfdata.files.errors import PathError, WriteError, refusals
from migrate_tfdata.files.git import GitError, ask_git, repository_of
from migrate_tfdata.files.project import Project
from migrate_tfdata.files.write import Group
from migrate_tfdata.findings import Code, Finding

_UNSTAGED = "it has unstaged changes, which pre-commit hides; stage them, or run migrate-tfdata yourself"


@dataclass(frozen=True)
class Hook:
    """`tracked` leaves out the files of submodules, which are no part of the commit."""

    top: Path
    tracked: frozenset[Path]

    @classmethod
    def find(cls) -> "Hook | None":
        """pre-commit runs a hook at the top of the repository."""
        if not (top := repository_of(Path.cwd())):
            return None
        # `git commit FILE` and `git commit -a` each use an index of their own.
        index = os.environ.get("GIT_INDEX_FILE")
        try:
            names = ask_git(top, "ls-files", "-z", "--cached", index=index).names
        except GitError as error:
            raise PathError(f"cannot tell which files are tracked: {error}") from error
        return cls(top, frozenset(top / name for name in names))

    def keep_to_tracked_files(self, project: Project) -> None:
        """The others are still read, as excluded files are."""
        if untracked := sorted(path for path in project.targets if not self._counts(path)):
            project.targets = project.targets.difference(untracked)
            others = f", as are {len(untracked) - 1} more" if untracked[1:] else ""
            project.warnings.append((untracked[0], f"untracked, and so left alone under pre-commit{others}"))
        project.requirement_files = list(filter(self._counts, project.requirement_files))

    def _counts(self, path: Path) -> bool:
        return path in self.tracked or not path.is_relative_to(self.top)

    def without_unstaged_changes(self, groups: list[Group]) -> tuple[list[Group], list[Finding]]:
        """pre-commit would lay such changes over the new code unseen, or else roll every file back."""
        hidden = self._hidden_changes() if groups else set()
        free: list[Group] = []
        findings: list[Finding] = []
        for group in groups:
            paths = [item.path for item in group]
            if errors := [WriteError(path, _UNSTAGED, Code.FILE_KEPT) for path in paths if path in hidden]:
                findings += refusals(paths, errors, "not rewritten")
            else:
                free.append(group)
        return free, findings

    def _hidden_changes(self) -> set[Path]:
        """pre-commit keeps them as `patchTIME-PID` in its cache, and leaves its old patches there."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pre-commit"
        patches = Path(os.environ.get("PRE_COMMIT_HOME") or cache).glob("patch*-*")
        if newest := max(filter(_is_from_this_run, patches), default=None):
            with suppress(GitError):
                answer = ask_git(self.top, "apply", "--numstat", "-z", str(newest.resolve()))
                return {self.top / row.split("\t", 2)[-1] for row in answer.names}
        return set()


def _is_from_this_run(patch: Path) -> bool:
    try:
        process = int(patch.name.rpartition("-")[2])
        # A launcher may stand between pre-commit and this process.
        return process == os.getppid() or (hasattr(os, "getpgid") and os.getpgid(process) == os.getpgrp())
    except (ValueError, OverflowError, OSError):
        return False
