"""What the user can ask of the codemod."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from migrate_tfdata.files.source import Source
from migrate_tfdata.findings import Code


@dataclass(frozen=True)
class Options:
    assume: Literal["tf1", "tf2"] | None = None
    jobs: int = 1
    allows: Callable[[Code, Source, int], bool] = lambda code, source, line: True
    """Whether a rule is on at a line. Flows that need a rule which is off get a lower outcome."""
    optimize: bool = False
    converts_python2: bool = False
