"""The result of a check. Its texts quote the user's data and errors, so a report must escape them."""

from dataclasses import dataclass
from enum import Enum


class Verdict(Enum):
    EQUIVALENT = "equivalent"
    DIFFERENT = "different"
    NOT_CHECKED = "not checked"

    @property
    def exit_status(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Baseline:
    """What the old side ran on, and the differences that this cannot show."""

    name: str
    blind_spots: tuple[str, ...] = ()


@dataclass(frozen=True)
class Place:
    """A line of a program. The path is relative to the working directory, where it lies below it."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Observation:
    """What one side had at a difference. Passes and elements count from 1."""

    value: str
    pipeline: Place | None = None
    used_at: Place | None = None
    pass_number: int | None = None
    element: int | None = None


@dataclass(frozen=True)
class Difference:
    summary: str
    old: Observation
    new: Observation
    feature: str | None = None
    cause: str | None = None


@dataclass(frozen=True)
class Outcome:
    """`problem` says why nothing was checked, and `not_reached` what a verdict does not cover.

    `unprotected` says which files the programs could have changed, if the system could not confine them.
    """

    verdict: Verdict
    old: str
    new: str
    baseline: Baseline
    elements: int = 0
    values: int = 0
    differences: tuple[Difference, ...] = ()
    not_reached: tuple[str, ...] = ()
    problem: str | None = None
    unprotected: str | None = None
