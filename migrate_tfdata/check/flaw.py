"""What the output check objects to."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Flaw:
    path: Path
    line: int
    message: str


class BrokenLink(Flaw):
    """The new code would fail at this line of the new text."""


@dataclass(frozen=True)
class MissingName(BrokenLink):
    """The new code uses a name or a keyword that TensorFlow 2, Keras or the shim does not have."""

    name: str


class Loss(Flaw):
    """Something at this line of the old text is not in the new one."""
