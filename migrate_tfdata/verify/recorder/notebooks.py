"""Run a notebook's code, which `files/notebook` has joined into one module."""

from __future__ import annotations

import ast
import contextlib
import linecache
import os
import sys
import types
from typing import Any, Iterator

from .job import job
from .log import log

# These only change what is shown.
_DISPLAY_MAGICS = ("autoreload", "config", "load_ext", "matplotlib", "reload_ext", "tensorboard")


class _Once(contextlib.nullcontext):  # type: ignore[type-arg]
    """The statement under `%time` or `%timeit` runs once."""

    def __iter__(self) -> Iterator[None]:
        yield None


def run() -> None:
    tree = ast.parse(job.notebook, job.target)
    # A cell may begin with these, and a module has them only at its top.
    tree.body.sort(key=lambda node: not (isinstance(node, ast.ImportFrom) and node.module == "__future__"))
    linecache.cache[job.target] = 0, None, job.notebook.splitlines(keepends=True), job.target
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module).update(__cell__=lambda *_: None, __magic__=_magic, __show__=_show, display=_show)
    exec(compile(tree, job.target, "exec", dont_inherit=True), vars(module))


def _magic(index: int | None = None, *_: Any) -> _Once:
    """A shell line may install or download, so it is not run."""
    name, arguments, text = ("", "", "") if index is None else job.magics[index]
    if name == "cd":
        os.chdir(os.path.expanduser(arguments.strip().strip("'\"")))  # noqa: PTH111
    elif text and name not in _DISPLAY_MAGICS:
        log.note("skipped line", text=text)
    return _Once()


def _show(*values: Any) -> None:
    for value in values:
        if value is not None:
            print(repr(value))
