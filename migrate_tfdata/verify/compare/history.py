"""What a recording holds of its model: the course of each variable, and the results, all as sketches."""

import base64
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from migrate_tfdata.verify.compare.steps import place
from migrate_tfdata.verify.outcome import Observation
from migrate_tfdata.verify.recorder.encoding import squeezed
from migrate_tfdata.verify.recording import Event, Recording

Sketch: TypeAlias = npt.NDArray[np.float64]
# Stands for NaN and the infinities, so that runs that diverge alike are equal.
_NOT_FINITE = 1e100


def length(sketch: Sketch) -> float:
    return float(np.linalg.norm(sketch))


@dataclass(eq=False)
class State:
    """A value of a variable or a result. `taken` is how many elements the program had taken by then."""

    event: Event
    sketch: Sketch
    taken: int

    def observed(self, text: str) -> Observation:
        return Observation(text, used_at=place(self.event["at"]))


@dataclass(eq=False)
class Variable:
    note: Event
    states: list[State] = field(default_factory=list)

    @property
    def shape(self) -> tuple[int, ...]:
        return squeezed(self.note["shape"])

    @property
    def is_trained(self) -> bool:
        return bool(self.note["trainable"]) and len(self.states) > 1

    def __str__(self) -> str:
        made = f" from {place(self.note['at'])}" if self.note["at"] else ""
        return f"{self.note['variable']}{self.note['shape']}{made}"


class History:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        variables = {note["number"]: Variable(note) for note in recording.noted("variable")}
        self.results: list[State] = []
        self.taken = 0
        has_model = any(recording.events("weights", "result"))
        for event in recording.events("take", "weights", "result") if has_model else ():
            if event["event"] == "take":
                self.taken += 1
            elif event["event"] == "result":
                self.results.append(State(event, _decoded(event.pop("sketch")), self.taken))
            else:
                for number, sketch in event.pop("sketches").items():
                    variables[int(number)].states.append(State(event, _decoded(sketch), self.taken))
        self.variables = [variable for variable in variables.values() if variable.states]


def _decoded(text: str) -> Sketch:
    values = np.frombuffer(base64.b64decode(text), "<f8")
    return np.where(np.abs(values) < _NOT_FINITE, values, _NOT_FINITE)
