"""The file that `--record` writes. Later releases read this format, which docs/verify.md defines."""

import json
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from migrate_tfdata.verify.errors import CannotCheckError
from migrate_tfdata.verify.outcome import Baseline
from migrate_tfdata.verify.recording import FORMAT, Pinning, Recording

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, AttributeError)
_HEADER, _EVENTS = "recording.json", "events.jsonl"
_FILE = re.compile(r"samples/\d+\.tfrecord|starts/\d+\.npy")


@dataclass(frozen=True)
class OldSide:
    """A run of the old program, with all that the new one needs to run in the same way."""

    label: str
    baseline: Baseline
    is_real_tf1: bool
    arguments: tuple[str, ...]
    limit: int
    pinning: Pinning
    samples: Path | None
    recording: Recording


def require_replaceable(path: Path) -> None:
    if not path.parent.is_dir():
        raise CannotCheckError(f"cannot write {path}: its folder does not exist")
    if path.exists() and not is_archive(path):
        raise CannotCheckError(f"{path} exists and is not a recording, so it is left alone")


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _HEADER in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def save(old: OldSide, path: Path) -> None:
    header = {
        "format": FORMAT,
        "program": old.label,
        "baseline": {**asdict(old.baseline), "real_tf1": old.is_real_tf1},
        "arguments": old.arguments,
        "limit": old.limit,
        "pinning": asdict(old.pinning),
        "samples": old.samples is not None,
    }
    staged = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with zipfile.ZipFile(staged, "x", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(_HEADER, json.dumps(header, indent=2))
            with old.recording.open() as events, archive.open(_EVENTS, "w", force_zip64=True) as member:
                shutil.copyfileobj(events, member)
            for name, folder in ("samples", old.samples), ("starts", old.recording.starts):
                for file in sorted(folder.iterdir()) if folder else ():
                    archive.write(file, f"{name}/{file.name}")
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def load(path: Path, folder: Path, projects: Sequence[Path]) -> OldSide:
    """Its samples and the first values of its variables are unpacked into `folder`."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(_HEADER))
            if header["format"] not in (1, FORMAT):
                raise CannotCheckError(
                    f"{path} has format {header['format']!r:.20} and this release reads up to {FORMAT}; "
                    "upgrade migrate-tfdata"
                )
            archive.extractall(folder, [name for name in archive.namelist() if _FILE.fullmatch(name)])
        baseline, pinning = header["baseline"], header["pinning"]
        recording = Recording.read(lambda: zipfile.ZipFile(path).open(_EVENTS))  # noqa: SIM115
        return OldSide(
            f"{header['program']}, as recorded",
            Baseline(str(baseline["name"]), tuple(map(str, baseline["blind_spots"]))),
            bool(baseline["real_tf1"]),
            tuple(map(str, header["arguments"])),
            int(header["limit"]),
            Pinning(
                bool(pinning["keep_graph_seed"]),
                bool(pinning["skip_shuffles"]),
                tuple(map(int, pinning["ignored_seeds"])),
                bool(pinning.get("follows_model")),
                header["format"],
            ),
            folder / "samples" if header["samples"] else None,
            replace(
                recording,
                stop=recording.stop or "finished",
                projects=tuple(map(str, projects)),
                starts=folder / "starts",
            ),
        )
    except DAMAGE as error:
        raise CannotCheckError(f"{path} is not a recording, or is damaged: {error}") from None
