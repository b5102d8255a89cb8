"""What the checker asks of one run. Each forked process fills in `job` once."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Job:
    # A script, a notebook, a module to run, or else a module (a name or a file) and a function in it.
    target: str = ""
    is_module: bool = False
    function: str | None = None
    # A notebook's code, the cell and line of each of its lines, and each magic's name, arguments and text.
    notebook: str = ""
    cell_lines: list[tuple[int, int]] = field(default_factory=list)
    magics: list[tuple[str, str, str]] = field(default_factory=list)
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
    # Past `limit` elements of a pipeline the run goes on unrecorded, until `most` of them or `seconds`.
    limit: int = 0
    most: int = 0
    seconds: float = 0
    follows_model: bool = False
    # The folder for the variables' first values, the old side's, and the notes on the old side's variables.
    starts: str = ""
    partner_starts: str = ""
    partners: list[dict[str, Any]] = field(default_factory=list)
    # The relative size of the noise that is added to the first values, to see how far rounding carries.
    nudge: float = 0
    all_on_shim: bool = False
    files_on_shim: list[str] = field(default_factory=list)
    # How randomness is made repeatable; `randomness.py` explains these.
    format: int = 0
    keep_graph_seed: bool = False
    skip_shuffles: bool = False
    ignored_seeds: list[int] = field(default_factory=list)
    skip_interleaving: bool = False
    streams_by_line: bool = False
    samples: str | None = None
    write_samples: bool = False


job = Job()
