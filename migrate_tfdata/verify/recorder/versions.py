"""Turn the files in the run's view into the old version of the program."""

from __future__ import annotations

import functools
import os
import shutil
import sys
from pathlib import Path

from .job import job

# Bytecode that was compiled from the newer file must not pass for this one's.
_LONG_AGO = 1_000_000_000


def put_back() -> None:
    # A link may have become a folder or the reverse, so all go before any comes, and the outer ones first.
    files = [(Path(job.mirror + name), earlier) for name, earlier in sorted(job.earlier.items())]
    for path, _ in files:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif os.path.lexists(path):
            path.unlink()
    for path, earlier in files:
        if earlier:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(earlier, path, follow_symlinks=False)
            os.utime(path, (_LONG_AGO, _LONG_AGO), follow_symlinks=False)


def newer_module() -> str | None:
    """An editable install or a far link can lead past a mirror, to the file that was to be replaced."""
    if not (job.mirror and job.earlier):
        return None
    real_folder = functools.lru_cache(maxsize=None)(os.path.realpath)
    for module in list(sys.modules.values()):
        name = vars(module).get("__file__") if type(module) is type(sys) else None
        if isinstance(name, str):
            folder, base = os.path.split(name)
            real = os.path.realpath(name) if os.path.islink(name) else f"{real_folder(folder)}/{base}"  # noqa: PTH114
            if real in job.earlier:
                return real
    return None
