"""Start recorder processes, and keep them for later checks, since importing TensorFlow takes seconds."""

import atexit
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from migrate_tfdata.files.errors import reason
from migrate_tfdata.verify.confinement.methods import Method
from migrate_tfdata.verify.confinement.workspace import workspace
from migrate_tfdata.verify.errors import CannotCheckError
from migrate_tfdata.verify.recorder.job import Job

_SERVER = Path(__file__).resolve().parent.parent / "recorder" / "server.py"
_START_SECONDS = 300


class Worker:
    def __init__(self, python: str, launcher: list[str]) -> None:
        if not hasattr(os, "fork"):
            raise CannotCheckError("verify needs Linux, macOS or WSL")
        if not shutil.which(python):
            raise CannotCheckError(f"cannot run {python}: there is no such program")
        self._python = python
        self._version: str | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        environment = {"TF_CPP_MIN_LOG_LEVEL": "2", **os.environ, "PYTHONHASHSEED": "0"}
        environment["TMPDIR"] = str(workspace())
        try:
            self._process = subprocess.Popen(
                [*launcher, python, str(_SERVER)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=environment,
            )
        except OSError as error:
            raise CannotCheckError(f"cannot run {python}: {reason(error)}") from None

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def tensorflow_version(self) -> str:
        if self._version is None:
            self._version = str(self._reply(_START_SECONDS, "tensorflow"))
        return self._version

    def run(self, job: Job, seconds: float) -> int | None:
        """Return the job's exit status, negative for a signal, or None if it ran out of time."""
        assert self.tensorflow_version and self._process.stdin
        self._process.stdin.write(json.dumps(asdict(job)).encode() + b"\n")
        process = self._reply(_START_SECONDS, "process")
        try:
            in_time = self._has_reply(seconds)
        except BaseException:
            self.close()
            raise
        finally:
            # The group also holds whatever the program started.
            for kill in os.killpg, os.kill:
                with suppress(ProcessLookupError, PermissionError):
                    kill(process, signal.SIGKILL)
        status: int = self._reply(_START_SECONDS, "status")
        return status if in_time else None

    def close(self) -> None:
        self._process.kill()
        with self._process, self._errors:
            pass

    def _has_reply(self, seconds: float) -> bool:
        assert self._process.stdout
        return bool(select.select([self._process.stdout], [], [], seconds)[0])

    def _reply(self, seconds: float, name: str) -> Any:
        assert self._process.stdout
        while self._has_reply(seconds) and (line := self._process.stdout.readline()):
            # A Python's start-up files may print too.
            with suppress(ValueError, KeyError, TypeError):
                return json.loads(line)[name]
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines() or ["it gave no answer"]
        self.close()
        raise CannotCheckError(f"{self._python} could not run TensorFlow: {lines[-1]}")


_workers: dict[tuple[str | None, ...], Worker] = {}


def worker_for(python: str, method: Method) -> Worker:
    """This does not wait for TensorFlow to load, so that several workers can start at once."""
    key = python, os.environ.get("PYTHONPATH"), *method.launcher()
    if key not in _workers or not _workers[key].is_alive:
        _workers[key] = Worker(python, method.launcher())
    return _workers[key]


@atexit.register
def _close_workers() -> None:
    for worker in _workers.values():
        worker.close()
