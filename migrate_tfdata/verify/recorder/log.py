"""Write the events of a run, and end the run."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
import threading
import time
from collections import Counter
from typing import Any, Callable, Dict, Iterable, Iterator, NoReturn

import numpy as np

from . import places, versions
from .encoding import encode, sketch
from .job import job

Event = Dict[str, Any]

# The comparison holds one step in memory, so a step has to be bounded.
_MOST_VALUES_IN_A_STEP = 2000
_MOST_BYTES_IN_A_STEP = 32 << 20
# One line may build and read both the training and the validation pipeline, so each pass is looked at.
_RECORDED_OF_EACH_PASS = 10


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
        self._step_values = self._step_bytes = 0
        self._counts: Counter[Any] = Counter()
        self.has_taken = self.is_past_limit = False
        self._deadline = 0.0
        self.before_stop: list[Callable[[], None]] = []
        self._readers: dict[int, threading.Thread] = {}

    def open(self) -> None:
        self._file = os.open(job.events, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
        self._process = os.getpid()
        self._deadline = time.monotonic() + job.seconds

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
        """A leaf is None where the program fed it, so that it could not be read, and past the limit."""
        where = {"at": places.here(), "site": places.call_site(), "keras": bool(self.keras_calls), **details}
        self.has_taken = True
        self._counts[origin["pass"]] += 1
        is_past = self._count((str(origin["pipeline"]), where["site"]))
        is_past = is_past and self._counts[origin["pass"]] > min(job.limit, _RECORDED_OF_EACH_PASS)
        self.is_past_limit = where["skipped"] = is_past
        encoded = {path: None if value is None or is_past else encode(value) for path, value in leaves}
        if not details.get("traced") and self._thread.deferred is None:
            reader = threading.current_thread()
            if self._readers.setdefault(origin["pass"], reader) is not reader:
                self.note("racing readers", at=origin["pipeline"])
        self.write({"event": "take", **origin, **where, "leaves": encoded})

    def count_step(self) -> None:
        """Count a step of a model that reads no pipeline, against the limit of the line that runs it."""
        if not self.has_taken:
            self.is_past_limit = self._count(("step", places.call_site()))

    def _count(self, reader: Any) -> bool:
        """Return whether it is past the limit. The run goes on for a while, to reach what follows."""
        self._counts[reader] += 1
        is_past = self._counts[reader] > job.limit
        if self._counts[reader] > job.most or (is_past and time.monotonic() > self._deadline):
            self.note("cut", at=places.here(), count=self._counts[reader] - 1, before=places.next_work())
            self.stop("limit")
        return is_past

    def value(self, role: str, value: Any, **details: Any) -> None:
        if not self.is_past_limit and self._step_values <= _MOST_VALUES_IN_A_STEP:
            event = {"event": "value", "role": role, "at": places.here(), **details}
            self.write({**event, "value": encode(value)})

    def result(self, value: Any, **details: Any) -> None:
        """Something that the model computed, such as a loss."""
        if job.follows_model:
            event = {"event": "result", "at": places.here(), "shape": np.shape(value), **details}
            self.write({**event, "sketch": sketch(value)})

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
            for action in self.before_stop:
                action()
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
            self._step_values = self._step_bytes = 0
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
