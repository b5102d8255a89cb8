"""An opt-in report of the lines that used the shims, written when the process ends."""

import atexit
import os
import re
import sys
from collections import defaultdict
from pathlib import Path
from types import FrameType

ENVIRONMENT_VARIABLE = "COMPAT_SHIMS_REPORT"

# These look names up on the program's behalf.
_MACHINERY = {"compat_shims", "importlib", "tensorflow", "tensorflow_estimator"}
_REPORT = re.compile(rb"(?:(?=.*:\d+: ).*\n)*Lines that used the shims: \d+\. Files: \d+\.\r?\n")
_LARGEST_REPORT_BYTES = 1 << 24
_uses: defaultdict[tuple[str, int], set[str]] | None = None


def report_at_exit(destination: str) -> None:
    """Start recording. `destination` is a file, or `-` for standard error."""
    global _uses
    # Resolved now, since the program may change its directory before it ends.
    path = None if destination == "-" else Path(os.path.realpath(destination))
    if path and not _may_overwrite(path):
        sys.stderr.write(f"compat_shims: {_refusal(destination)}; choose another name, or delete it\n")
        raise SystemExit(2)
    if _uses is None:
        _uses = defaultdict(set)
    atexit.register(_write, path, Path.cwd())


def _may_overwrite(path: Path) -> bool:
    """Only an earlier report or an empty file is replaced. A device or a pipe holds nothing to lose."""
    try:
        if not path.is_file():
            return not path.is_dir()
        with path.open("rb") as file:
            content = file.read(_LARGEST_REPORT_BYTES)
    except OSError:
        return False
    return not content or bool(_REPORT.fullmatch(content))


def _refusal(destination: object) -> str:
    return f"{destination} exists, and is not a report of the shims"


def record(name: str, caller: FrameType) -> None:
    if _uses is not None and caller.f_globals.get("__name__", "").partition(".")[0] not in _MACHINERY:
        _uses[_source_line(caller)].add(name)


def _source_line(frame: FrameType) -> tuple[str, int]:
    """Return the line that `frame` is at. AutoGraph runs a generated copy of a mapped function."""
    file, line = frame.f_code.co_filename, frame.f_lineno
    if "__autograph_generated_file" not in file:
        return file, line
    caller = frame.f_back
    while caller is not None:
        for value in caller.f_locals.values():
            source_map = vars(value).get("ag_source_map", {}) if type(value) is type(record) else {}
            if (origin := source_map.get((file, line))) is not None:
                return origin.loc.filename, origin.loc.lineno
        caller = caller.f_back
    return file, line


def _write(destination: Path | None, base: Path) -> None:
    uses: dict[tuple[str, int], set[str]] = dict(_uses) if _uses else {}
    lines = [
        f"{_shown(file, base)}:{line}: {', '.join(_without_prefixes(names))}"
        for (file, line), names in sorted(uses.items())
    ]
    lines.append(f"Lines that used the shims: {len(uses)}. Files: {len({file for file, _ in uses})}.")
    text = "\n".join(lines) + "\n"
    if destination is None:
        sys.stderr.write(text)
        return
    if not _may_overwrite(destination):
        sys.stderr.write(f"compat_shims: {_refusal(destination)}\n{text}")
        return
    try:
        destination.write_text(text, encoding="utf-8")
    except OSError as error:
        sys.stderr.write(f"compat_shims: cannot write {destination}: {error.strerror}\n{text}")


def _shown(file: str, base: Path) -> Path:
    path = Path(file)
    return path.relative_to(base) if path.is_relative_to(base) else path


def _without_prefixes(names: set[str]) -> list[str]:
    """Drop `tf.train` where the line has `tf.train.Saver`."""
    return sorted(name for name in names if not any(other.startswith(f"{name}.") for other in names))


if os.environ.get(ENVIRONMENT_VARIABLE):
    report_at_exit(os.environ[ENVIRONMENT_VARIABLE])
