"""What one run recorded. The events stay on disk, and are read as a stream."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeAlias

from migrate_tfdata.verify.recorder.encoding import without_projects

Event: TypeAlias = dict[str, Any]

_SUMMARY_EVENTS = (b'{"event": "note"', b'{"event": "stop"')
_DATA_EVENTS = tuple(
    b'{"event": "%b"' % name for name in (b"take", b"value", b"weights", b"result", b"output")
)
FORMAT = 2
# The path under which standard output is recorded.
PRINTED = "<stdout>"


@dataclass(frozen=True)
class Pinning:
    """How randomness is made the same on both sides; `recorder/randomness.py` explains the fields."""

    keep_graph_seed: bool = False
    skip_shuffles: bool = False
    ignored_seeds: tuple[int, ...] = ()
    follows_model: bool = False
    format: int = FORMAT


@dataclass(frozen=True)
class Recording:
    """`stop` is "finished", "limit" or "error", or empty if the process was ended from outside.

    `projects` is for a stored recording, which may spell out their paths where it read them from a file.
    `starts` is the folder with the first values of the variables.
    """

    open: Callable[[], IO[bytes]]
    notes: list[Event]
    stop: str
    error: str
    has_data: bool
    projects: tuple[str, ...] = ()
    starts: Path | None = None

    @classmethod
    def read(cls, opener: Callable[[], IO[bytes]]) -> "Recording":
        summary, has_data = [], False
        with opener() as file:
            for line in file:
                has_data = has_data or (line.startswith(_DATA_EVENTS) and PRINTED.encode() not in line[:50])
                if line.startswith(_SUMMARY_EVENTS) and line.endswith(b"\n"):
                    summary.append(json.loads(line))
        stop = next((event for event in summary if event["event"] == "stop"), {"reason": "", "message": ""})
        notes = [event for event in summary if event["event"] == "note"]
        return cls(opener, notes, stop["reason"], stop["message"], has_data)

    def noted(self, name: str) -> list[Event]:
        return [note for note in self.notes if note["name"] == name]

    def events(self, *names: str) -> Iterator[Event]:
        """Those with one of these names, or all."""
        heads = tuple(f'{{"event": "{name}"'.encode() for name in names) or (b"",)
        hook = self._portable if self.projects else None
        with self.open() as file:
            # A process that was killed may have left half a line.
            lines = (line for line in file if line.startswith(heads) and line.endswith(b"\n"))
            yield from (json.loads(line, object_hook=hook) for line in lines)

    def _portable(self, fields: Event) -> Event:
        if isinstance(fields.get("strings"), list):
            texts = (without_projects(text.encode("latin-1"), self.projects) for text in fields["strings"])
            fields["strings"] = [text.decode("latin-1") for text in texts]
        return fields
