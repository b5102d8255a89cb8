"""Note what the system refuses the program, since the program may catch the error and read an older file.

The system does the refusing, except for the changes to a file's attributes that Landlock does not cover.
"""

from __future__ import annotations

import builtins
import errno
import io
import os
import pathlib
import shutil
from pathlib import Path
from typing import Any

import tensorflow as tf

from . import places
from .job import job
from .log import log
from .patching import Hook, wrap


def install() -> None:
    wrap(tf.errors.OpError, "__init__", _tensorflow_error)
    wrap(builtins, "open", _python_error)
    wrap(io, "open", _python_error)
    # Before Python 3.11, pathlib keeps its own references to the functions of `os`.
    for owner in os, vars(pathlib).get("_normal_accessor"):
        for name in "open", "mkdir", "remove", "unlink", "rmdir", "rename", "replace", "link", "symlink":
            wrap(owner, name, _python_error)
        for name in ("chmod", "chown", "utime", "truncate") if job.mirror else ():
            wrap(owner, name, _stay_in_mirror)
    if job.mirror:
        # It fails on a link without asking the system.
        wrap(shutil, "rmtree", _stay_in_mirror)


def _tensorflow_error(plain: Hook, error: Any, *args: Any, **kwargs: Any) -> None:
    plain(error, *args, **kwargs)
    if any(os.strerror(number) in str(error.message) for number in job.denial_errors):
        log.note("refused", message=str(error.message), folder=str(Path.cwd()))


def _python_error(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    try:
        return plain(*args, **kwargs)
    except OSError as error:
        # `shutil.move` copies what it cannot rename.
        is_handled = error.errno == errno.EXDEV and places.called_through("shutil")
        if error.errno in job.denial_errors and not is_handled:
            log.note("refused", paths=_absolute(error.filename, error.filename2))
        raise


def _stay_in_mirror(plain: Hook, path: Any, *args: Any, **kwargs: Any) -> Any:
    for name in _absolute(path) if kwargs.get("dir_fd") is None else ():
        real = Path(os.path.realpath(name))
        if real.exists() and not {Path(job.shared), Path("/dev")}.intersection(real.parents):
            log.note("refused", paths=[name])
            raise PermissionError(errno.EACCES, "verify keeps the program from changing this", name)
    return plain(path, *args, **kwargs)


def _absolute(*names: Any) -> list[str]:
    return [str(Path(os.fsdecode(name)).absolute()) for name in names if isinstance(name, (str, bytes, Path))]
