"""What to check, and how. The fields are the options of `migrate-tfdata verify`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LIMIT = 1000
TIMEOUT_SECONDS = 300.0
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Request:
    """Programs, recordings and logs are relative to `cwd`, which is also where the programs run."""

    new: str
    old: str | None = None
    args: Sequence[str] = ()
    against: str | None = None
    tf1_python: str | None = None
    samples: bool = False
    partial: bool = False
    limit: int = LIMIT
    timeout: float = TIMEOUT_SECONDS
    tolerance: float = TOLERANCE
    record: Path | None = None
    logs: Path | None = None
    cwd: Path | None = None

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise ValueError("the limit must be at least 1")
        if not 0 < self.timeout <= 1e8:
            raise ValueError("the timeout must be a positive number of seconds")
        if not 0 <= self.tolerance < float("inf"):
            raise ValueError("the tolerance must be a number that is not negative")
        if isinstance(self.args, str):
            raise ValueError("args must be a list of strings")
