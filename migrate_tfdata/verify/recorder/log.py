"""Write the events of a run, and end the run."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
import threading
from typing import Any, Dict, Iterable, Iterator, NoReturn

from . import places, versions
from .encoding import encode
from .job import job

Event = Dict[str, Any]

# The comparison holds one step in memory, so a step has to be bounded.
_MOST_VALUES_IN_A_STEP = 2000
_MOST_BYTES_IN_A_STEP = 32 << 20


class _Thread(threading.local):
    muted = False
    deferred: list[Event] | None = None


class Log:
    def __init__(self) -> None:
        self.keras_calls = 0
        self.numbers = itertools.count(1)
        self._thread = _Thread()
        self._lock = threading.RLock()
        self._noted: set[str] = set()
        self._file = self._process = -1
        self._takes = self._step_values = self._step_bytes = self._step_runs = 0
        self._last_run: int | None = None
        self._readers: dict[int, threading.Thread] = {}

    def open(self) -> None:
        self._file = os.open(job.events, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
        self._process = os.getpid()

    @property
    def is_listening(self) -> bool:
        """False inside a pipeline's own functions, which TensorFlow calls on its threads or within a take."""
        if self._thread.muted:
            return False
        is_foreign = isinstance(threading.current_thread(), threading._DummyThread)
        return self._thread.deferred is not None or not is_foreign

    @property
    def is_in_keras(self) -> bool:
        return bool(self.keras_calls) and self._thread.deferred is None

    @contextlib.contextmanager
    def muted(self) -> Iterator[None]:
        before, self._thread.muted = self._thread.muted, True
        try:
            yield
        finally:
            self._thread.muted = before

    @contextlib.contextmanager
    def deferred(self) -> Iterator[list[Event]]:
        """Collect this thread's events, for code that runs ahead of its consumer."""
        events: list[Event] = []
        before = self._thread.muted, self._thread.deferred
        self._thread.muted, self._thread.deferred = False, events
        try:
            yield events
        finally:
            self._thread.muted, self._thread.deferred = before

    def take(self, origin: Event, leaves: Iterable[tuple[str, Any]], **details: Any) -> None:
        """A leaf is None where the program fed it, so that it could not be read."""
        encoded = {path: None if value is None else encode(value) for path, value in leaves}
        where = {"at": places.here(), "site": places.call_site(), "keras": bool(self.keras_calls)}
        if not details.get("traced") and self._thread.deferred is None:
            reader = threading.current_thread()
            if self._readers.setdefault(origin["pass"], reader) is not reader:
                self.note("racing readers", at=origin["pipeline"])
        self.write({"event": "take", **origin, **where, **details, "leaves": encoded})

    def value(self, role: str, value: Any, **details: Any) -> None:
        self.write({"event": "value", "role": role, "at": places.here(), **details, "value": encode(value)})

    def note(self, name: str, **details: Any) -> None:
        """A fact about the whole run, written once."""
        line = json.dumps({"event": "note", "name": name, **details})
        if line not in self._noted:
            self._noted.add(line)
            self._append(line, from_any_process=name == "refused")

    def write(self, event: Event) -> None:
        if self._thread.deferred is not None:
            self._thread.deferred.append(event)
            return
        line = json.dumps(event)
        with self._lock:
            if self._admits(event, len(line)):
                self._append(line)

    def stop(self, reason: str, message: str = "") -> NoReturn:
        with self._lock:
            newer = versions.newer_module()
            if newer:
                reason = "error"
                message = f"{newer} was imported in place of its old version; put its folder on PYTHONPATH"
            self._append(json.dumps({"event": "stop", "reason": reason, "message": message}))
            for stream in sys.stdout, sys.stderr:
                with contextlib.suppress(Exception):
                    stream.flush()
            os._exit(0)

    def _admits(self, event: Event, size: int) -> bool:
        if event["event"] == "take":
            # The takes of one run stay together.
            if self._takes >= job.limit and (event.get("run") or -1) != self._last_run:
                self.stop("limit")
            self._takes, self._last_run = self._takes + 1, event.get("run")
            self._step_values = self._step_bytes = self._step_runs = 0
        elif event["event"] == "run":
            self._step_runs += 1
            if self._step_runs > job.limit and not self._takes:
                self.stop("limit")
        elif event["event"] == "value":
            if self._step_values > _MOST_VALUES_IN_A_STEP:
                return False
            self._step_values, self._step_bytes = self._step_values + 1, self._step_bytes + size
            if self._step_values > _MOST_VALUES_IN_A_STEP or self._step_bytes > _MOST_BYTES_IN_A_STEP:
                self._step_values = _MOST_VALUES_IN_A_STEP + 1
                self._append(json.dumps({"event": "overflow"}))
        return True

    def _append(self, line: str, from_any_process: bool = False) -> None:
        # A process that the program forks inherits the hooks and the file.
        if from_any_process or os.getpid() == self._process:
            os.write(self._file, f"{line}\n".encode())


log = Log()
