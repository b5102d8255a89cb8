"""Give this process, and all that it starts, a file system whose changes go to a temporary folder.

Every mount becomes read-only in a new mount namespace, so whatever is missed here cannot be changed.
Folders are then covered by Linux's overlay file system, which copies a file when it is written to.
Programs such as bubblewrap cannot do this for a process that has already imported TensorFlow.

As a script, this tries whether the system allows it.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import struct
import sys
from pathlib import Path
from typing import Any, Iterator

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY = 442, -100, 0x8000, 1
# Python builds for older systems lack this name.
_O_PATH = 0o10000000

# Devices and sockets do not work through an overlay. They do on a read-only mount.
_SYSTEM_FOLDERS = ("/dev", "/proc", "/run", "/sys")
_STORAGE_IN_SYSTEM_FOLDERS = ("/dev/shm", "/run/media")
_MOST_SIBLING_OVERLAYS = 200


def enter(layers: Path, shared: Path, needed: list[Path]) -> None:
    """Call while the process has one thread.

    Changes are kept in `layers`, which lies in `shared`, the one folder that is really written to.
    It is an error if the system refuses the overlay that would cover a folder in `needed`.
    """
    mount_points = _mount_points()
    holders = {parent for point in mount_points for parent in point.parents}
    tops = [Path("/"), *map(Path, _STORAGE_IN_SYSTEM_FOLDERS)]
    folders = [folder for top in tops for folder in _coverable(top, holders, needed)]
    options = "volatile,userxattr" if _unshare() else "volatile,redirect_dir=on"
    _mount("none", Path("/"), flags=_MS_REC | _MS_PRIVATE)
    _mount(str(shared), shared, flags=_MS_BIND)
    _set_read_only(Path("/"), True, _AT_RECURSIVE)
    _set_read_only(shared, False)
    with contextlib.suppress(OSError):
        _set_read_only(Path("/proc"), False)

    with _handle(shared) as real_shared:
        for number, folder in enumerate(folders):
            inside = [path.relative_to(folder) for path in needed if folder in (path, *path.parents)]
            try:
                _cover(folder, Path(real_shared, layers.relative_to(shared), str(number)), inside, options)
            except OSError:
                if inside:
                    raise
        _mount(real_shared, shared, flags=_MS_BIND)


def _mount_points() -> list[Path]:
    fields = (line.split()[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines())
    names = (re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), field) for field in fields)
    return [Path(os.fsdecode(name)) for name in names]


def _coverable(folder: Path, holders: set[Path], needed: list[Path]) -> Iterator[Path]:
    """An overlay would hide the mounts below it, so a folder that holds any is covered child by child."""
    if str(folder) in _SYSTEM_FOLDERS or not os.access(folder, os.X_OK):
        return
    if folder not in holders:
        yield folder
        return
    children = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        children = [Path(entry.path) for entry in entries if entry.is_dir(follow_symlinks=False)]
    on_the_way = {step for path in needed for step in (path, *path.parents)}
    for child in sorted(on_the_way.intersection(children).union(children[:_MOST_SIBLING_OVERLAYS])):
        yield from _coverable(child, holders, needed)


def _unshare() -> bool:
    """Return whether that took a user namespace, as it does for anyone but root."""
    with contextlib.suppress(PermissionError):
        _call("unshare", _CLONE_NEWNS)
        return False
    user, group = os.geteuid(), os.getegid()
    _call("unshare", _CLONE_NEWUSER | _CLONE_NEWNS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    return True


def _cover(folder: Path, layer: Path, needed: list[Path], options: str) -> None:
    upper, work = layer / "upper", layer / "work"
    upper.mkdir(parents=True)
    work.mkdir()
    (layer / "lower").symlink_to(folder)
    # In a user namespace the kernel cannot copy another user's folder, such as /data/users.
    for path in needed:
        (upper / path).mkdir(parents=True, exist_ok=True)
    with _handle(folder) as lower:
        _mount(
            "overlay",
            folder,
            "overlay",
            options=f"lowerdir={lower},upperdir={upper},workdir={work},{options}",
        )


@contextlib.contextmanager
def _handle(folder: Path) -> Iterator[str]:
    """A name for a folder that outlasts its being covered, and that needs no escaping in mount options."""
    descriptor = os.open(folder, _O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}"
    finally:
        os.close(descriptor)


def _mount(source: str, target: Path, kind: str = "", flags: int = 0, options: str = "") -> None:
    arguments = os.fsencode(source), bytes(target), kind.encode(), ctypes.c_ulong(flags), os.fsencode(options)
    _call("mount", *arguments, path=target)


def _set_read_only(mount: Path, read_only: bool, flags: int = 0) -> None:
    to_set, to_clear = (_MOUNT_ATTR_RDONLY, 0) if read_only else (0, _MOUNT_ATTR_RDONLY)
    attributes = struct.pack("4Q", to_set, to_clear, 0, 0)
    size = ctypes.c_size_t(len(attributes))
    _call("syscall", _SYS_MOUNT_SETATTR, _AT_FDCWD, bytes(mount), flags, attributes, size, path=mount)


def _call(function: str, *arguments: Any, path: Path = Path("/")) -> None:
    if ctypes.CDLL(None, use_errno=True)[function](*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))


def _try_out(folder: Path) -> None:
    """Replacing a folder takes extended attributes, which not every file system can store."""
    trial, shared = folder / "trial", folder / "shared"
    trial.mkdir()
    shared.mkdir()
    enter(shared / "layers", shared, [folder])
    trial.rmdir()
    trial.mkdir()


if __name__ == "__main__":
    _try_out(Path(sys.argv[1]))
