"""Ask git about a repository, without letting the repository's settings run anything."""

import os
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.files.errors import PathError

# A repository can come from anyone, and these settings name programs that git would start.
_SAFE_OPTIONS = (
    *("--no-pager", "--no-optional-locks"),
    *("-c", "core.fsmonitor="),
    *("-c", f"core.hooksPath={os.devnull}"),
)
# A partial clone fetches what it lacks, through a command of its own choice.
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "LC_ALL": "C"}
# Git sets these for a hook. They would make it answer for that repository, whichever we ask about.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(PathError):
    """Git is not installed, or will not work in this folder."""


class Answer(NamedTuple):
    status: int
    output: bytes
    warnings: bytes

    @property
    def names(self) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]


def is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def repository_of(folder: Path) -> Path | None:
    """The top of the working tree that holds a resolved folder."""
    return next(filter(is_repository, (folder, *folder.parents)), None)


def is_linked_worktree(folder: Path) -> bool:
    """Whether `git worktree add` made it. A submodule's `.git` is a file too, but shares no history."""
    try:
        if not (folder / ".git").is_file():
            return False
        own = os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir:").strip()
        return (folder / own / "commondir").exists()
    except (OSError, ValueError):
        return False


def ask_git(folder: Path, *arguments: str, index: str | None = None) -> Answer:
    """Run a command that changes nothing, in a folder of a repository. Status 1 is an answer too."""
    import subprocess

    top = repository_of(folder) or folder
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    environment |= _SAFE_ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(top.parent)}
    if index:
        environment["GIT_INDEX_FILE"] = index
    try:
        done = subprocess.run(
            ["git", "-C", folder, "--work-tree", top, *_SAFE_OPTIONS, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise GitError("git is not installed") from error
    if done.returncode not in (0, 1):
        raise GitError(done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: "))
    return Answer(done.returncode, done.stdout, done.stderr)
