"""The ways to confine a program, and which of them this system has."""

import errno
import subprocess
import sys
from collections.abc import Iterator
from enum import Enum
from functools import cache
from pathlib import Path

from migrate_tfdata.verify.confinement.workspace import temporary_folder, workspace

_HERE = Path(__file__).resolve().parent
_SEATBELT_PROFILE = """
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath (param "WRITABLE")) (subpath "/dev"))
"""


class Method(Enum):
    OVERLAY = "an overlay"
    LANDLOCK = "Landlock"
    SEATBELT = "sandbox-exec"
    COPY = "a copy"

    def launcher(self) -> list[str]:
        """What goes before the command of a recorder process."""
        if self is Method.LANDLOCK:
            return [sys.executable, str(_HERE / "landlocked.py"), str(workspace())]
        if self is Method.SEATBELT:
            return ["sandbox-exec", "-D", f"WRITABLE={workspace()}", "-p", _SEATBELT_PROFILE]
        return []

    @property
    def denial_errors(self) -> tuple[int, ...]:
        """The errors by which it stops what the program could otherwise have done."""
        return {
            Method.OVERLAY: (errno.EROFS, errno.EOVERFLOW, errno.EXDEV, errno.EBUSY, errno.ELOOP),
            Method.LANDLOCK: (errno.EACCES, errno.EXDEV),
            Method.SEATBELT: (errno.EPERM, errno.EXDEV),
            Method.COPY: (),
        }[self]


def available() -> Iterator[Method]:
    """The best first. A plain copy never stands in for a method that works but has denied a write."""
    candidates = (Method.SEATBELT,) if sys.platform == "darwin" else (Method.OVERLAY, Method.LANDLOCK)
    yield from filter(works, candidates)
    if not any(map(works, candidates)):
        yield Method.COPY


@cache
def works(method: Method) -> bool:
    """Only trying tells: containers, AppArmor and boot options each switch these off in their own way."""
    with temporary_folder() as folder:
        command = [*method.launcher(), "true"]
        if method is Method.OVERLAY:
            command = [sys.executable, "-IS", str(_HERE.parent / "recorder" / "overlay.py"), str(folder)]
        try:
            subprocess.run(command, capture_output=True, timeout=60, check=True)
        except (OSError, subprocess.SubprocessError):
            return False
    return True
