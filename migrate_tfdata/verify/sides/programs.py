"""Turn what the user named into a program, and find its old version."""

import os
import re
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate_tfdata.files.project import find_root
from migrate_tfdata.files.source import Source, decode_source, read_source
from migrate_tfdata.files.store import Store, digest
from migrate_tfdata.verify.errors import CannotCheckError

_FUNCTION = re.compile(r"(.+):([^\W\d][\w.]*)")
_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"


@dataclass(frozen=True)
class Program:
    """`earlier` has the files that differ from those on disk. None is a file that did not exist.

    `earlier_links` has the targets of the symbolic links that differ. `named` is `file` before its links
    were followed.
    """

    label: str
    file: Path
    named: Path
    root: Path
    module: str | None = None
    function: str | None = None
    earlier: dict[Path, bytes | None] = field(default_factory=dict)
    earlier_links: dict[Path, str] = field(default_factory=dict)

    def source(self, path: Path) -> Source:
        content = self.earlier.get(path)
        return read_source(path) if content is None else decode_source(path, content)


def find_program(name: str, folder: Path) -> Program:
    """`name` is a script, a notebook, `-m MODULE` or `MODULE:FUNCTION`."""
    if name.startswith("-m "):
        named = _module_file(name[3:], folder, "__main__.py")
        return Program(name, named.resolve(), named, find_root(named.resolve()), name[3:])
    parts = None if os.path.isfile(folder / name) else _FUNCTION.fullmatch(name)  # noqa: PTH113
    target, function = parts.groups() if parts else (name, None)
    module = target if function and not target.endswith(".py") else None
    named = _module_file(module, folder, "__init__.py") if module else folder / target
    file = Path(os.path.realpath(named))
    if not os.path.isfile(file):  # noqa: PTH113
        raise CannotCheckError(
            f"{target} is not a file; name a script, a notebook, -m MODULE or MODULE:FUNCTION"
        )
    return Program(name, file, named, find_root(file), module, function)


def _module_file(module: str, folder: Path, in_package: str) -> Path:
    """Importing it would run it, so look where Python would."""
    for entry in ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep)]:
        stem = Path(folder, entry, *module.split("."))
        for file in stem / in_package, Path(f"{stem}.py"):
            if os.path.isfile(file):  # noqa: PTH113
                return file
    raise CannotCheckError(f"there is no module named {module!r} in the working directory or on PYTHONPATH")


def from_kept_originals(program: Program, folder: Path) -> Program:
    """The program before its first migration. A run's root can be any folder above the file."""
    originals: dict[Path, bytes | None] = {}
    stores = map(Store, {*program.file.parents, folder})
    records = [record for store in stores for record in store.records()]
    for record in sorted(records, key=lambda record: record.folder.name):
        for entry in record.entries:
            if entry.path not in originals:
                originals[entry.path] = content = entry.original.read_bytes()
                if digest(content) != entry.before:
                    raise CannotCheckError(f"the kept original of {entry.path} is damaged")
    if not originals:
        raise CannotCheckError(
            f"no originals are kept for {program.label}, since no run has rewritten its project in place; "
            "name the old program too, or use --against"
        )
    return replace(program, label=f"{program.label} before its migration", earlier=originals)


def from_revision(program: Program, revision: str) -> Program:
    """Files that git does not track, such as data, stay as they are."""
    folder = program.file.parent
    top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()
    try:
        commit = (
            _git(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        )
    except CannotCheckError:
        raise CannotCheckError(f"{revision!r} is neither a recording nor a revision in {top}") from None
    old = replace(program, label=f"{program.label} at {revision}", earlier={}, earlier_links={})
    _add_changes(old, top, commit)
    for step in program.named, *program.named.parents:
        path = Path(os.path.realpath(step.parent), step.name)
        if path in old.earlier_links or (path in old.earlier and path.is_symlink()):
            raise CannotCheckError(f"the link {step} has changed since {revision}; name the old program too")
    if not _git(top, "ls-tree", commit, "--", program.file.relative_to(top).as_posix()):
        raise CannotCheckError(f"{program.label} does not exist in {revision}")
    return old


def _add_changes(old: Program, top: Path, commit: str) -> None:
    options = "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=untracked", "-z"
    fields = _git(top, "diff", *options, commit, "--").split(b"\0")
    for details, name in zip(fields[:-1:2], fields[1::2], strict=True):
        mode, _, blob, _, status = details.decode().lstrip(":").split()
        path = top / os.fsdecode(name)
        if status == "A":
            old.earlier[path] = None
        elif mode == _LINK_MODE:
            old.earlier_links[path] = os.fsdecode(_git(top, "cat-file", "blob", blob))
        elif mode != _SUBMODULE_MODE:
            old.earlier[path] = _git(top, "cat-file", "blob", blob)
        elif (path / ".git").exists():
            _add_changes(old, path, blob)


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments], cwd=folder, capture_output=True, check=False
        )
    except (FileNotFoundError, ValueError) as error:
        raise CannotCheckError(f"cannot run git: {error}") from None
    if done.returncode:
        raise CannotCheckError(f"git failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
