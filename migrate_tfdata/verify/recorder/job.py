"""What the checker asks of one run. Each forked process fills in `job` once."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Job:
    # A script, or else a module (a name or a file) and a function in it.
    target: str = ""
    function: str | None = None
    arguments: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    # The one folder that the run really writes to.
    shared: str = ""
    # Either the run mounts an overlay with these layers, or it sees the real path /a/b as {mirror}/a/b.
    layers: str = ""
    mirror: str = ""
    denial_errors: list[int] = field(default_factory=list)
    working_directory: str = ""
    projects: list[str] = field(default_factory=list)
    # For each real path that differs in this version, the file or link that stands there, if any.
    earlier: dict[str, str | None] = field(default_factory=dict)
    scratch: str = ""
    events: str = ""
    stdout: str = ""
    stderr: str = ""
    limit: int = 0
    all_on_shim: bool = False
    files_on_shim: list[str] = field(default_factory=list)
    # How randomness is made repeatable; `randomness.py` explains these.
    keep_graph_seed: bool = False
    skip_shuffles: bool = False
    ignored_seeds: list[int] = field(default_factory=list)
    skip_interleaving: bool = False
    streams_by_line: bool = False
    samples: str | None = None
    write_samples: bool = False


job = Job()
