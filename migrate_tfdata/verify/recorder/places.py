"""Find the program's own line below a call into TensorFlow."""

from __future__ import annotations

import ast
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
# Calls that wind a program up, and read no data.
_CLOSING_CALLS = {"close", "flush", "format", "info", "join", "print", "request_stop", "save", "str", "time"}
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
    return place(frame.f_code.co_filename, frame.f_lineno) if frame else None


def place(filename: str, line: int) -> list[Any]:
    if job.notebook and filename == job.target:
        cell, line = job.cell_lines[line - 1]
        return [f"{program_path(filename)}:cell {cell}", line]
    return [program_path(filename), line]


def next_work() -> list[Any] | None:
    """The first call that the main thread would make after the loops that it is in."""
    frame: FrameType | None = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame:
        filename = frame.f_code.co_filename
        if program_path(filename):
            line = _call_after(ast.parse("".join(linecache.getlines(filename))), frame.f_lineno)
            if line:
                return place(filename, line)
        frame = frame.f_back
    return None


def _call_after(tree: ast.AST, line: int) -> int | None:
    def last_line(node: ast.AST) -> int:
        return max(getattr(part, "lineno", 0) for part in ast.walk(node))

    around = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and node.lineno <= line]
    around = [node for node in around if line <= last_line(node)]
    scope = next((node for node in reversed(around) if isinstance(node, ast.FunctionDef)), tree)
    loops = [node for node in ast.walk(scope) if isinstance(node, (ast.For, ast.While)) and node in around]
    end = max(map(last_line, loops or around[-1:]), default=line)
    calls = (node for node in ast.walk(scope) if isinstance(node, ast.Call) and node.lineno > end)
    names = ((call.lineno, getattr(call.func, "attr", getattr(call.func, "id", ""))) for call in calls)
    return min((number for number, name in names if name not in _CLOSING_CALLS), default=None)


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
