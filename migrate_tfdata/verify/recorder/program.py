"""Put the hooks in place, and run one job as `python SCRIPT` would."""

from __future__ import annotations

import importlib
import os
import re
import runpy
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

from . import (
    caches,
    eager_iterators,
    eager_values,
    functions,
    graph_iterators,
    keras_calls,
    notebooks,
    overlay,
    pipelines,
    places,
    queues,
    randomness,
    record_readers,
    refusals,
    samples,
    sessions,
    shim,
    steps,
    variables,
    versions,
)
from .job import job
from .log import log
from .patching import wrap_exported

_LONGEST_ERROR = 600
# TensorFlow's errors quote the stack that built the op.
_QUOTED_STACK = re.compile(r"^ +File .*(\n {4,}(?!File )\S.*)?|Original stack trace.*", re.MULTILINE)


def install() -> None:
    for hooks in pipelines, randomness, queues, graph_iterators, sessions, eager_iterators, eager_values:
        hooks.install()
    steps.install()
    keras_calls.install()
    variables.install()
    caches.install()
    wrap_exported([*randomness.hooks(), *record_readers.hooks()])


def run(request: dict[str, Any], lifeline: int) -> NoReturn:
    vars(job).update(request)
    places.program_path.cache_clear()
    log.open()
    try:
        _enter_view()
        threading.Thread(target=_end_with_server, args=(lifeline,), daemon=True).start()
        _set_up_process()
        _run_program()
        variables.look()
    except BaseException as error:
        traceback.print_exc()
        log.stop("error", _described(error))
    log.stop("finished")


def _enter_view() -> None:
    try:
        if job.layers:
            overlay.enter(Path(job.layers), Path(job.shared), list(map(Path, job.projects)))
        Path(job.scratch).mkdir()
        versions.put_back()
    except OSError as error:
        log.note("no view", path=str(error.filename))
        raise


def _end_with_server(lifeline: int) -> None:
    """A job has a process group of its own, so nothing else would stop it if the checker were killed."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def _set_up_process() -> None:
    for descriptor, path in (1, job.stdout), (2, job.stderr):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
    stdout: Any = sys.stdout
    stdout.reconfigure(encoding="utf-8")
    os.environ.clear()
    os.environ.update(job.environment, TMPDIR=job.scratch, PWD=job.working_directory)
    os.environ.setdefault("MPLBACKEND", "agg")
    tempfile.tempdir = None
    os.chdir(job.working_directory)
    sys.argv = [job.target, *job.arguments]
    sys.path[:] = [_in_view(entry) for entry in sys.path]
    is_imported = job.function or job.is_module
    sys.path.insert(0, job.working_directory if is_imported else str(Path(job.target).parent))
    importlib.invalidate_caches()
    randomness.seed_python()
    eager_values.watch_ops()
    if job.samples:
        samples.install()
    if job.all_on_shim or job.files_on_shim:
        shim.enter()
    refusals.install()


def _in_view(entry: str) -> str:
    real = Path(os.path.realpath(entry))
    is_in_project = any(Path(project) in (real, *real.parents) for project in job.projects)
    is_environment = Path(sys.prefix) in Path(entry).parents
    return f"{job.mirror}{real}" if job.mirror and is_in_project and not is_environment else entry


def _run_program() -> None:
    try:
        if job.function:
            functions.drain()
        elif job.notebook:
            notebooks.run()
        elif job.is_module:
            runpy.run_module(job.target, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(job.target, run_name="__main__")
    except SystemExit as request:
        if request.code:
            raise
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()


def _described(error: BaseException) -> str:
    lines = [
        "{}:{}: ".format(*places.place(frame.filename, frame.lineno or 1))
        for frame in traceback.extract_tb(error.__traceback__)
        if places.program_path(frame.filename)
    ]
    text = " ".join(_QUOTED_STACK.sub("", str(error)).replace(job.mirror, "").split())
    if len(text) > _LONGEST_ERROR:
        text = f"{text[: _LONGEST_ERROR // 2]} ... {text[-_LONGEST_ERROR // 2 :]}"
    return f"{lines[-1] if lines else ''}{type(error).__name__}: {text}"
