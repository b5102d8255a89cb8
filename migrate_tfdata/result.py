"""What the codemod hands to the writer and to the report."""

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from migrate_tfdata.files.source import Source
from migrate_tfdata.findings import Finding


class Outcome(Enum):
    """Best first."""

    NATIVE = "native"
    LOOPED = "looped"
    BRIDGED = "bridged"
    SHIMMED = "shimmed"
    MANUAL = "manual"


@dataclass(frozen=True)
class Stages:
    """Empty where the pipeline was not followed."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class Flow:
    """An input pipeline, at the place that makes its iterator or its queue."""

    path: Path
    line: int
    column: int
    outcome: Outcome
    stages: Stages = field(default_factory=Stages)


@dataclass
class Change:
    source: Source
    text: str
    is_parsed: bool = False
    """The output check has parsed this very text."""


@dataclass
class Result:
    """Each inner list of `changes` is written wholly or not at all, since its files depend on each other."""

    changes: list[list[Change]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    flows: list[Flow] = field(default_factory=list)
    edits: list[Finding] = field(default_factory=list)
    """Where each rule changed something, and why."""
    extras: dict[str, Finding] = field(default_factory=dict)
    """Each extra of migrate-tfdata that the code needs, with a note at its first use."""
