"""What one run recorded. The events stay on disk, and are read as a stream."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, TypeAlias

from migrate_tfdata.verify.recorder.encoding import without_projects

Event: TypeAlias = dict[str, Any]

_SUMMARY_EVENTS = (b'{"event": "note"', b'{"event": "stop"')
_DATA_EVENTS = (b'{"event": "take"', b'{"event": "value"')


@dataclass(frozen=True)
class Pinning:
    """How randomness is made the same on both sides; `recorder/randomness.py` explains the fields."""

    keep_graph_seed: bool = False
    skip_shuffles: bool = False
    ignored_seeds: tuple[int, ...] = ()


@dataclass(frozen=True)
class Recording:
    """`stop` is "finished", "limit" or "error", or empty if the process was ended from outside.

    `projects` is for a stored recording, which may spell out their paths where it read them from a file.
    """

    open: Callable[[], IO[bytes]]
    notes: list[Event]
    stop: str
    error: str
    has_data: bool
    projects: tuple[str, ...] = ()

    @classmethod
    def read(cls, opener: Callable[[], IO[bytes]]) -> "Recording":
        summary, has_data = [], False
        with opener() as file:
            for line in file:
                has_data = has_data or line.startswith(_DATA_EVENTS)
                if line.startswith(_SUMMARY_EVENTS) and line.endswith(b"\n"):
                    summary.append(json.loads(line))
        stop = next((event for event in summary if event["event"] == "stop"), {"reason": "", "message": ""})
        notes = [event for event in summary if event["event"] == "note"]
        return cls(opener, notes, stop["reason"], stop["message"], has_data)

    def noted(self, name: str) -> list[Event]:
        return [note for note in self.notes if note["name"] == name]

    def events(self) -> Iterator[Event]:
        with self.open() as file:
            # A process that was killed may have left half a line.
            hook = self._portable if self.projects else None
            yield from (json.loads(line, object_hook=hook) for line in file if line.endswith(b"\n"))

    def _portable(self, fields: Event) -> Event:
        if isinstance(fields.get("strings"), list):
            texts = (without_projects(text.encode("latin-1"), self.projects) for text in fields["strings"])
            fields["strings"] = [text.decode("latin-1") for text in texts]
        return fields
