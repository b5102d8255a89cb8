"""Find the program's own line below a call into TensorFlow."""

from __future__ import annotations

import dis
import functools
import linecache
import os
import sys
import threading
import zlib
from pathlib import Path
from types import FrameType
from typing import Any, Iterator

from .job import job

_RECORDER = str(Path(__file__).parent)
_INSTALLED = Path(__file__).parents[3]
# An older virtualenv has links to a part of the standard library, and `os` is among them.
_LIBRARIES = (
    Path(os.__file__).parent,
    Path(threading.__file__).parent,
    _INSTALLED / "migrate_tfdata",
    _INSTALLED / "compat_shims",
)
_FOR_ITER = dis.opmap["FOR_ITER"]


@functools.lru_cache(maxsize=None)
def program_path(filename: str) -> str | None:
    """The name to show for a file of the program, or None for a library's."""
    if not filename.startswith(job.mirror + os.sep) or "-packages" in filename:
        return None
    # AutoGraph writes its code to the scratch folder.
    if {*_LIBRARIES, Path(job.scratch)}.intersection(Path(filename).parents):
        return None
    path = Path(os.path.normpath(filename[len(job.mirror) :]))
    folder = Path(job.working_directory[len(job.mirror) :] or os.sep)
    return (path.relative_to(folder) if folder in path.parents else path).as_posix()


def frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith(_RECORDER):
            yield frame
        frame = frame.f_back


def _program_frames() -> Iterator[FrameType]:
    return (frame for frame in frames() if program_path(frame.f_code.co_filename))


def here() -> list[Any] | None:
    frame = next(_program_frames(), None)
    return [program_path(frame.f_code.co_filename), frame.f_lineno] if frame else None


def line_text() -> str:
    frame = next(_program_frames(), None)
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip() if frame else ""


def call_site() -> int:
    """Equal for two calls that the program makes from one place, by way of the same callers."""
    stack = [(frame.f_code.co_name, frame.f_lineno, frame.f_lasti) for frame in _program_frames()]
    return zlib.crc32(repr(stack).encode())


def in_loop_header() -> bool:
    frame = next(_program_frames(), None)
    return frame is not None and frame.f_code.co_code[frame.f_lasti] == _FOR_ITER


def library_frames() -> Iterator[FrameType]:
    """The frames between the program and the recorder, innermost first."""
    for frame in frames():
        if program_path(frame.f_code.co_filename):
            return
        yield frame


def called_through(*words: str) -> bool:
    """Whether a library between the program and here has one of these words in its module's name."""
    return any(word in str(frame.f_globals.get("__name__")) for frame in library_frames() for word in words)
